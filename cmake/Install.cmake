# `cmake --install` and CPack. An installed tree may be moved: psim seeks share/psim from where it lies.

# These keep the layout of the checkout, so that the paths and links between them hold.
set(shipped_folders configs docs slurm validation)
set(shipped share/psim)

# A psim that is not installed finds the checkout's.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${shipped})
file(REAL_PATH ${PROJECT_BINARY_DIR}/${shipped} links)
file(REAL_PATH ${PROJECT_SOURCE_DIR} checkout)
foreach(folder IN LISTS shipped_folders)
  file(RELATIVE_PATH target ${links} ${checkout}/${folder})
  file(CREATE_LINK ${target} ${links}/${folder} SYMBOLIC)
endforeach()

# Libraries from conda or a cluster's modules are found where they were at the build, without loading those.
# Without the second property, CMake pads the path with an empty entry, which means the current folder.
set_target_properties(psim PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS psim RUNTIME DESTINATION bin)
# Under these names psim stands in for McStas's programs. Their folder is off PATH, so that McStas still works.
foreach(folder libexec/psim installed_links)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
endforeach()
foreach(name mcrun mxrun mcstas)
  file(CREATE_LINK ../../psim ${PROJECT_BINARY_DIR}/libexec/psim/${name} SYMBOLIC)
  file(CREATE_LINK ../../bin/psim ${PROJECT_BINARY_DIR}/installed_links/${name} SYMBOLIC)
endforeach()
install(DIRECTORY ${PROJECT_BINARY_DIR}/installed_links/ DESTINATION libexec/psim)
install(DIRECTORY python DESTINATION ${shipped} PATTERN __pycache__ EXCLUDE PATTERN build EXCLUDE
        PATTERN "*.egg-info" EXCLUDE)
install(DIRECTORY ${shipped_folders} DESTINATION ${shipped} USE_SOURCE_PERMISSIONS
        PATTERN "*.nxs*" EXCLUDE PATTERN "*.py" EXCLUDE PATTERN __pycache__ EXCLUDE)
install(FILES README.md LICENSE DESTINATION ${shipped})
install(FILES LICENSE DESTINATION share/doc/psim RENAME copyright)
install(FILES tools/completion.sh DESTINATION share/bash-completion/completions RENAME psim)

# Not part of the build, since a psim for a cluster's nodes may not run where it is built.
set(schema ${PROJECT_BINARY_DIR}/psim.schema.json)
install(CODE "
  execute_process(COMMAND \"$<TARGET_FILE:psim>\" schema OUTPUT_FILE \"${schema}\" RESULT_VARIABLE failure)
  if(failure)
    file(REMOVE \"${schema}\")
    message(WARNING \"psim does not run here (\${failure}), so its schema is left out. `psim schema` prints it.\")
  endif()")
install(FILES ${schema} DESTINATION ${shipped} OPTIONAL)

set(CPACK_GENERATOR TGZ)
if(EXISTS /etc/debian_version AND NOT DEFINED ENV{CONDA_PREFIX})
  list(APPEND CPACK_GENERATOR DEB)
endif()
# The name shows the processor, since a package for "native" may not run on another.
set(CPACK_PACKAGE_FILE_NAME psim-${PROJECT_VERSION}-linux-${PSIM_ARCH})
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_CONTACT "The psim project")
set(CPACK_PACKAGE_DESCRIPTION
    "psim reads a TOML instrument or a McStas .instr file, traces it on GPUs or\nCPU cores, and writes one NeXus file.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What dpkg-shlibdeps cannot see. NVRTC comes with the CUDA Toolkit, under names that vary.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "bash-completion, gcc, libc6-dev, libgsl-dev")
if(NOT ncrystal IN_LIST PSIM_FOLDERS_LEFT_OUT)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libncrystal-data)
endif()
if(NOT mpi IN_LIST PSIM_FOLDERS_LEFT_OUT)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS mpi-default-bin)
endif()
include(CPack)
