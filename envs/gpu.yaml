# For --sdm conda with device: cuda. Only the jobs that train networks use it.
channels:
  - conda-forge
dependencies:
  - python=3.13
  - pytorch=2.14.1=cuda*
  - numba=0.68.1
  - numpy=2.4.6
  - pydantic=2.14.4
  - scipy=1.17.1
