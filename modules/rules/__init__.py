"""Lists, grammars and patterns."""
