# How the Snakemake workflow catalogue shows this workflow.
usage:
  software-stack-deployment:
    conda: true
    singularity: false
    singularity+conda: false
  report: true
