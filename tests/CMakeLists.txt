find_package(GTest REQUIRED)

add_executable(psim_tests)
list(JOIN PSIM_FOLDERS_LEFT_OUT "|" folders)
string(REPLACE data/xraylib components/xray folders "${folders}")  # These tests take their materials from it.
psim_add_sources(psim_tests EXCLUDE "^(${folders})/|^engine/gpu/mock/")
target_link_libraries(psim_tests PRIVATE psim_lib GTest::gmock GTest::gtest_main)
# The work of a test is done in the library; optimising the test itself would only cost build time.
target_compile_options(psim_tests PRIVATE -O0)
add_dependencies(psim_tests psim)

# This library stands in for NVIDIA's driver, and tests put it on LD_LIBRARY_PATH.
if(NOT engine/gpu IN_LIST PSIM_FOLDERS_LEFT_OUT)
  add_library(mock_driver SHARED engine/gpu/mock/driver.cpp)
  target_include_directories(mock_driver SYSTEM PRIVATE $<TARGET_PROPERTY:psim_lib,INTERFACE_INCLUDE_DIRECTORIES>)
  set_target_properties(mock_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/mock_driver)
  add_dependencies(psim_tests mock_driver)
endif()

# The tests are divided into one shard for each core, up to 16.
cmake_host_system_information(RESULT shards QUERY NUMBER_OF_LOGICAL_CORES)
if(shards GREATER 16)
  set(shards 16)
endif()
math(EXPR last_shard "${shards} - 1")
foreach(shard RANGE ${last_shard})
  add_test(NAME shard_${shard} COMMAND psim_tests --gtest_brief=1 --gtest_filter=-OnSlurm*
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(shard_${shard} PROPERTIES ENVIRONMENT "GTEST_TOTAL_SHARDS=${shards};GTEST_SHARD_INDEX=${shard}")
endforeach()

# These share one SLURM, which the script starts and stops.
add_test(NAME slurm COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cli/slurm/with_cluster.sh $<TARGET_FILE:psim_tests>
                            --gtest_filter=OnSlurm* WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(slurm PROPERTIES SKIP_RETURN_CODE 77)
if(engine/mpi IN_LIST PSIM_FOLDERS_LEFT_OUT)
  target_compile_definitions(psim_tests PRIVATE PSIM_TEST_WITHOUT_MPI)
endif()

# These tests act as a user in a shell, or ask other programs: installation, help, schema and the manual.
add_test(NAME python COMMAND sh -c [[test -n "$PSIM_NEXUS_PYTHON" || exit 77; exec "$PSIM_NEXUS_PYTHON" -m pytest -q]]
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(python PROPERTIES ENVIRONMENT PSIM_BUILD=${PROJECT_BINARY_DIR} SKIP_RETURN_CODE 77)

# Like the tests above, the validation suites trace on the CPU unless PSIM_TEST_BACKEND is set.
function(psim_add_suite name)
  add_test(NAME validate_${name}
           COMMAND sh -c [[exec "$0" validate "$1" --backend "${PSIM_TEST_BACKEND:-cpu}"]] $<TARGET_FILE:psim>
                   ${PROJECT_SOURCE_DIR}/validation/${name}.toml)
endfunction()
psim_add_suite(analytic)
if(NOT data/xraylib IN_LIST folders_left_out)
  psim_add_suite(analytic-xray)
endif()
psim_add_suite(mcstas)
psim_add_suite(examples-quick)
if(NOT "$ENV{CI}" STREQUAL "true")
  set_tests_properties(validate_examples-quick PROPERTIES SKIP_REGULAR_EXPRESSION "MCSTAS is not set")
endif()
