"""A researcher's own data set, through the chain of `images`."""
