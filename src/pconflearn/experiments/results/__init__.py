"""What a finished run stores, and joining runs."""
