"""The config: how it is written, and what it may hold."""
