# The NeXus readers of nxconform.py, and the Python linters. build.sh and .ci/run install these themselves.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - h5py
  - nexusformat=2.0
  - scippnexus=26.1
  - silx-base=3.1
  - mypy=2.3
  - ruff=0.16
