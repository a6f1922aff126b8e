# For --sdm conda, with a backbone. By pip, as conda-forge has no torchvision for this PyTorch.
channels:
  - conda-forge
dependencies:
  - python=3.13
  - numpy=2.4.6
  - pip
  - pip:
      - pydantic==2.14.4
      - torch==2.14.1
      - torchvision==0.29.1
      - timm==1.0.32
      - transformers==5.27.1
