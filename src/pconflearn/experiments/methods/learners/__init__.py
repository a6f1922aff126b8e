"""The model classes that minimise a method's objective."""
