"""What the compiled parts of all modules share."""
