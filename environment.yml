# All that psim's build needs, for machines without root:
#   micromamba create -f environment.yml && micromamba activate psim && ./build.sh demo
# mamba and conda take the same file (`conda env create -f environment.yml`).
name: psim
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake>=3.22
  - ninja
  - eigen
  - fmt
  - gemmi
  - gsl
  - gmock
  - gtest
  - hdf5=1.14
  - libboost-devel
  - nlohmann_json
  - openssl
  - plotly
  - tomlplusplus
  - xsimd
  - zlib
  # Without this a run is one process. On a cluster, leave it out and load the site's MPI.
  - openmpi
  # Without these two psim refuses MCPL files and NCrystal's materials.
  - mcpl-lib
  - ncrystal-lib
  - xraylib
  # Without these four the build is for CPUs only. CUDA 12 suits drivers from version 525 on.
  - cuda-version=12
  - cuda-cudart-dev
  - cuda-nvcc-tools
  - cuda-nvrtc-dev
