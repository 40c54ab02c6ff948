# plotly.js, which draws psim's pages. It comes with Python's plotly, from conda-forge, Debian or PyPI.
set(folders "")
foreach(prefix $ENV{CONDA_PREFIX} $ENV{VIRTUAL_ENV} ${CMAKE_PREFIX_PATH} ${CMAKE_SYSTEM_PREFIX_PATH})
  list(APPEND folders ${prefix}/lib/python3*/*-packages/plotly/package_data ${prefix}/share/python3-plotly)
endforeach()
find_file(PLOTLY_JS NAMES plotly.min.js plotly.js PATHS ${folders} NO_DEFAULT_PATH
          DOC "The whole bundle of plotly.js, 2.6 or later")
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(PlotlyJS REQUIRED_VARS PLOTLY_JS REASON_FAILURE_MESSAGE
  "Install Debian's python3-plotly or conda-forge's plotly, or name the file with -DPLOTLY_JS=.../plotly.min.js.")
