# Debian's gemmi has no CMake package. It is headers alone, and takes PEGTL from a package of its own. From version
# 0.6 on, gemmi also has a library; conda-forge's brings PEGTL with it.
find_path(GEMMI_INCLUDE_DIR gemmi/cif.hpp)
find_path(GEMMI_PEGTL_DIR tao/pegtl.hpp HINTS ${GEMMI_INCLUDE_DIR}/gemmi/third_party)
find_library(GEMMI_LIBRARY gemmi_cpp)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Gemmi REQUIRED_VARS GEMMI_INCLUDE_DIR GEMMI_PEGTL_DIR)
if(Gemmi_FOUND AND NOT TARGET Gemmi::gemmi)
  add_library(Gemmi::gemmi INTERFACE IMPORTED)
  target_include_directories(Gemmi::gemmi INTERFACE ${GEMMI_INCLUDE_DIR} ${GEMMI_PEGTL_DIR})
  if(GEMMI_LIBRARY)
    target_link_libraries(Gemmi::gemmi INTERFACE ${GEMMI_LIBRARY})
  endif()
endif()
