"""The formats of GATE and gatenlp."""
