"""Fitting and scoring: the methods, and the learners that minimise their objectives."""
