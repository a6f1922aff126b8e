"""The project's training code, timed beside plain versions of the same work."""
