find_package(GTest REQUIRED)

add_executable(psim_tests)
if(PSIM_WITH_CUDA)
  psim_add_sources(psim_tests)
else()
  psim_add_sources(psim_tests EXCLUDE "^gpu/")
endif()
target_link_libraries(psim_tests PRIVATE psim_lib GTest::gmock GTest::gtest_main)
# The work of a test is done in the library; optimising the test itself would only cost build time.
target_compile_options(psim_tests PRIVATE -O0)
add_dependencies(psim_tests psim)

# One shard of the tests for each core, up to 16.
cmake_host_system_information(RESULT shards QUERY NUMBER_OF_LOGICAL_CORES)
if(shards GREATER 16)
  set(shards 16)
endif()
math(EXPR last_shard "${shards} - 1")
foreach(shard RANGE ${last_shard})
  add_test(NAME shard_${shard} COMMAND psim_tests --gtest_brief=1 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(shard_${shard} PROPERTIES ENVIRONMENT "GTEST_TOTAL_SHARDS=${shards};GTEST_SHARD_INDEX=${shard}")
endforeach()
