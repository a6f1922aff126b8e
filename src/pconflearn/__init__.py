"""Binary classification from positive examples and their confidences."""
