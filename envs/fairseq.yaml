# fairseq imports on no Python that lexmap supports. conda-forge's build runs unpatched on 3.10.
# conda picks a CUDA build of PyTorch where it finds a driver, and a CPU build elsewhere.
channels:
  - conda-forge
dependencies:
  - python=3.10
  - fairseq=0.12.3
  - pytorch=2.10
  - hydra-core<1.4
