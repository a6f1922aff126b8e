"""The objectives, and the few things that every other part needs."""
