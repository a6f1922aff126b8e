"""People's votes, with a population."""
