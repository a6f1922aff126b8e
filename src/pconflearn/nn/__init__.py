"""PyTorch losses, networks and the trainer."""
