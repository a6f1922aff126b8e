"""`PconfClassifier` and its fits. It needs neither PyTorch nor Snakemake."""
