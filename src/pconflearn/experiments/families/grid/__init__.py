"""An experiment again, at other settings."""
