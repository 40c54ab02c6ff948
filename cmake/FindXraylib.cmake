# xraylib has no CMake package. Its headers include each other by their bare names.
find_path(XRAYLIB_INCLUDE_DIR xraylib.h PATH_SUFFIXES xraylib)
find_library(XRAYLIB_LIBRARY xrl)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Xraylib REQUIRED_VARS XRAYLIB_LIBRARY XRAYLIB_INCLUDE_DIR)
if(Xraylib_FOUND AND NOT TARGET Xraylib::xrl)
  add_library(Xraylib::xrl UNKNOWN IMPORTED)
  set_target_properties(Xraylib::xrl PROPERTIES IMPORTED_LOCATION ${XRAYLIB_LIBRARY}
                                                INTERFACE_INCLUDE_DIRECTORIES ${XRAYLIB_INCLUDE_DIR})
endif()
