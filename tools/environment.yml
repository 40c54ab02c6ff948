# What the tests in Python and nxconform.py need, and the linters. build.sh and .ci/run install these themselves.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - h5py
  - nexusformat=2.0
  - scippnexus=26.1
  - silx-base=3.1
  - jsonschema
  - pytest
  - mypy=2.3
  - ruff=0.16
  - matplotlib-base
  - scipy
  - xarray
  - setuptools
  - pip
  - pip:
      - essreduce==26.8.0
      - mcstasscript==0.0.96
      - mcstastox==0.0.12
      - scippneutron==26.7.0
