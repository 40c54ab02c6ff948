# McStas, whose example instruments and data examples.toml reads. Keep it off PATH when building psim.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - mcstas-core=3.7.25
  - mcstas-data=3.6.8
