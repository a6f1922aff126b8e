"""One module a method, found by its name. Nothing imports them all."""
