# For --sdm conda with device: cuda. Only the jobs that train networks use it.
channels:
  - conda-forge
dependencies:
  - python=3.13
  - pytorch=2.14.1=cuda*
  - numpy=2.4.6
  - scipy=1.17.1
  # conda-forge can lag behind the versions of requirements.txt for these.
  - pip
  - pip:
      - numba==0.68.1
      - pydantic==2.14.4
