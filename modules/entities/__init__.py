"""What recognisers, formats and scorers share about entities: their labels, and their tags on tokens."""
