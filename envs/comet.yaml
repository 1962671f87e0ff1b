# For `snakemake --sdm conda`. Keep comet.txt, its twin for uv, in step.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - unbabel-comet==2.2.7
      - torch==2.13.0
      - transformers==4.57.6
      - pytorch-lightning==2.6.6
      - setuptools<81
