"""The theory, measured on the Gaussians."""
