# What CMake's FindCUDAToolkit and NVRTC need, for a CI machine that has no CUDA Toolkit.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cuda-version=12
  - cuda-cudart-dev
  - cuda-nvcc-tools
  - cuda-nvrtc-dev
