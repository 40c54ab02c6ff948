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

add_test(NAME psim_tests COMMAND psim_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
