"""The image data sets: what they are, fetching them, and reading them."""
