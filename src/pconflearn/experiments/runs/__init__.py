"""Running jobs safely: under Snakemake, or in the loop behind `pconf trials`."""
