"""The CNN's loops for a CPU, which Numba compiles."""
