"""Links mentions to a list of entities, and to each other."""
