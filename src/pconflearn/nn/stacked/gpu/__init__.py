"""Kernels for an NVIDIA GPU. Each module's are in the `.cu` file of its name."""
