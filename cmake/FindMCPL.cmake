# Debian's MCPL has no CMake package.
find_path(MCPL_INCLUDE_DIR mcpl.h)
find_library(MCPL_LIBRARY mcpl)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(MCPL REQUIRED_VARS MCPL_LIBRARY MCPL_INCLUDE_DIR)
if(MCPL_FOUND AND NOT TARGET MCPL::mcpl)
  add_library(MCPL::mcpl UNKNOWN IMPORTED)
  set_target_properties(MCPL::mcpl PROPERTIES IMPORTED_LOCATION ${MCPL_LIBRARY}
                                              INTERFACE_INCLUDE_DIRECTORIES ${MCPL_INCLUDE_DIR})
endif()
