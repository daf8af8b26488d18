"""Named entity recognisers."""
