find_package(Eigen3 REQUIRED CONFIG)
find_package(fmt REQUIRED)
find_package(Gemmi REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(MCPL)
find_package(MPI COMPONENTS C)
find_package(NCrystal CONFIG)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(Boost REQUIRED CONFIG COMPONENTS program_options)
find_package(PlotlyJS REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(Xraylib)
find_package(ZLIB REQUIRED)
find_path(XSIMD_INCLUDE_DIR xsimd/xsimd.hpp REQUIRED)  # Debian's CMake package asks for xtl, which it lacks
if(PSIM_CUDA)
  find_package(CUDAToolkit 12)
endif()

# What every source needs.
add_library(psim_common INTERFACE)
target_include_directories(psim_common INTERFACE ${PROJECT_SOURCE_DIR})
target_include_directories(psim_common SYSTEM INTERFACE ${XSIMD_INCLUDE_DIR})
target_compile_options(psim_common INTERFACE -march=${PSIM_ARCH} -fno-math-errno -Wall -Wextra -Wpedantic -Wshadow
  -Wno-missing-field-initializers)
target_link_libraries(psim_common INTERFACE fmt::fmt HDF5::HDF5 nlohmann_json::nlohmann_json OpenSSL::Crypto
  Boost::program_options Threads::Threads tomlplusplus::tomlplusplus
  ${CMAKE_DL_LIBS})
target_compile_definitions(psim_common INTERFACE PSIM_VERSION="${PROJECT_VERSION}")
# From fmt 12.2 on, <fmt/core.h> has fmt::format only with this.
target_compile_definitions(psim_common INTERFACE FMT_DEPRECATED_HEAVY_CORE)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # It sees faults that are not there in the inlined code of std::string, and in its own AVX-512 header.
  target_compile_options(psim_common INTERFACE -Wno-restrict -Wno-maybe-uninitialized -Wno-uninitialized)
endif()

# The folders whose code runs for each ray.
set(tracing "^(components|engine/cpu|results/tally|runner/aim|script|simd)/")
set(set_up_only "^components/(compiled/|drawing/|ncrystal/|volumes/[^/]*$)")
add_library(psim_tracing OBJECT)
psim_add_sources(psim_tracing ONLY ${tracing} EXCLUDE ${set_up_only})
target_link_libraries(psim_tracing PRIVATE psim_common)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # Trace functions are long chains of arithmetic, which run a fifth faster when GCC interleaves them.
  target_compile_options(psim_tracing PRIVATE $<$<CONFIG:Release>:-fschedule-insns -fsched-pressure>)
endif()

# Clang cannot read gemmi 0.5's CIF header as C++20.
add_library(psim_gemmi OBJECT)
psim_add_sources(psim_gemmi ONLY "^data/gemmi/")
set_target_properties(psim_gemmi PROPERTIES CXX_STANDARD 17)
target_link_libraries(psim_gemmi PRIVATE psim_common Gemmi::gemmi)
target_compile_options(psim_gemmi PRIVATE $<$<CONFIG:Release>:-O1>)

# More optimisation of the rest would only cost build time.
add_library(psim_lib STATIC $<TARGET_OBJECTS:psim_tracing> $<TARGET_OBJECTS:psim_gemmi>)
target_link_libraries(psim_lib PUBLIC psim_common PRIVATE Gemmi::gemmi Eigen3::Eigen ZLIB::ZLIB)
target_compile_options(psim_lib PRIVATE $<$<CONFIG:Release>:-O1>)

file(GLOB_RECURSE web_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/web/*)
set(page_embedder ${PROJECT_SOURCE_DIR}/cmake/EmbedPages.cmake)
add_custom_command(
  OUTPUT web_files.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DPLOTLY_JS=${PLOTLY_JS} -DOUTPUT=web_files.cpp -P ${page_embedder}
  DEPENDS ${web_files} ${PLOTLY_JS} ${page_embedder}
  VERBATIM)
target_sources(psim_lib PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/web_files.cpp)

file(GLOB_RECURSE kernel_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*)
set(embedder ${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake)
add_custom_command(
  OUTPUT kernel_headers.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=kernel_headers.cpp -P ${embedder}
  DEPENDS ${kernel_headers} ${embedder}
  VERBATIM)
target_sources(psim_lib PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/kernel_headers.cpp)

# Each of these folders holds all use of a library that psim can do without. If the library is missing, the
# folder's without_*.cpp takes its place, and its tests are left out.
set(folders_left_out "")
function(psim_optional_folder folder package found)
  if(found)
    message(STATUS "psim: building with ${package}")
    target_link_libraries(psim_lib PUBLIC ${ARGN})
    psim_add_sources(psim_lib ONLY "^${folder}/" EXCLUDE "/without_")
  else()
    message(NOTICE "psim: building without ${package}; this psim will refuse what needs it")
    psim_add_sources(psim_lib ONLY "^${folder}/without_")
    set(folders_left_out ${folders_left_out} ${folder} PARENT_SCOPE)
  endif()
endfunction()
psim_optional_folder(results/mcpl MCPL "${MCPL_FOUND}" MCPL::mcpl)
psim_optional_folder(data/xraylib xraylib "${Xraylib_FOUND}" Xraylib::xrl)
psim_optional_folder(engine/mpi MPI "${MPI_FOUND}" MPI::MPI_C)
psim_optional_folder(components/ncrystal NCrystal "${NCrystal_FOUND}" NCrystal::NCrystal)
if(PSIM_CUDA AND CUDAToolkit_FOUND)
  set(with_cuda TRUE)
endif()
psim_optional_folder(engine/gpu CUDA "${with_cuda}")
psim_add_sources(psim_lib EXCLUDE "${tracing}|^(data/gemmi|data/xraylib|engine/gpu|engine/mpi|results/mcpl)/")
psim_add_sources(psim_lib ONLY "^components/(compiled/|drawing/|volumes/[^/]*$)")

# The driver and NVRTC are opened at run time, so one binary serves nodes with and without them.
if(with_cuda)
  target_include_directories(psim_lib SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
  # An RPATH, unlike a RUNPATH, also lets NVRTC find the library of built-ins that it opens itself. The second
  # folder is NVIDIA's usual one, for a psim that is installed on another machine.
  target_link_options(psim_lib PUBLIC LINKER:-rpath,${CUDAToolkit_LIBRARY_DIR}:/usr/local/cuda/lib64
                      LINKER:--disable-new-dtags)
endif()
set(PSIM_FOLDERS_LEFT_OUT "${folders_left_out}" PARENT_SCOPE)
