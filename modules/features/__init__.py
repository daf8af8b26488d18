"""What a model sees of each token: the children of `<features>`, and the keys that stand for their values."""
