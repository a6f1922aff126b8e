"""Running the planned jobs: under Snakemake, guarded by a lock, or directly."""
