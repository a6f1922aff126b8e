"""Loops for a CPU, which Numba compiles."""
