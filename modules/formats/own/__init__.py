"""Our own formats: the binary form, JSON Lines and tables of entities."""
