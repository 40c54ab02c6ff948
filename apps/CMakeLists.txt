add_executable(psim)
psim_add_sources(psim)
target_link_libraries(psim PRIVATE psim_lib)
target_compile_options(psim PRIVATE $<$<CONFIG:Release>:-O1>)
