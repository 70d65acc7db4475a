# What makes an install tree usable, and the .deb. No file holds the prefix, so the tree can be moved.
include(CMakePackageConfigHelpers)

add_executable(KRT::cli ALIAS krt_cli)
set_target_properties(krt_cli PROPERTIES EXPORT_NAME cli)

# For a backend, which takes the headers but does not link libkrt.
add_library(krt_backend_headers INTERFACE)
add_library(KRT::backend ALIAS krt_backend_headers)
set_target_properties(krt_backend_headers PROPERTIES EXPORT_NAME backend)
target_include_directories(krt_backend_headers INTERFACE $<TARGET_PROPERTY:KRT::krt,INTERFACE_INCLUDE_DIRECTORIES>)

install(TARGETS krt krt_cli krt_backend_headers EXPORT KRTImports)
install(DIRECTORY include/krt TYPE INCLUDE)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/KRT)
write_basic_package_version_file(KRTConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT KRTImports NAMESPACE KRT:: DESTINATION ${package_dir})
install(FILES cmake/KRTConfig.cmake ${PROJECT_BINARY_DIR}/KRTConfigVersion.cmake DESTINATION ${package_dir})
install(FILES cmake/KrtKernels.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH KRT_LIBDIR_TO_INCLUDEDIR ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/krt.pc.in ${CMAKE_INSTALL_LIBDIR}/pkgconfig/krt.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}/pkgconfig/krt.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
if(NOT PROJECT_BINARY_DIR STREQUAL PROJECT_SOURCE_DIR)
    # With this, krt.pc serves the build tree too.
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)
endif()

install(FILES CHANGELOG.md NOTICES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC FILES_MATCHING PATTERN *.md)
install(DIRECTORY examples TYPE DOC)
install(DIRECTORY limits DESTINATION ${CMAKE_INSTALL_DATADIR}/krt)
install(FILES docs/krt.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

if(NOT PROJECT_IS_TOP_LEVEL)
    return()
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME krt)
set(CPACK_PACKAGE_CONTACT "The KRT project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "A C runtime with backends for OpenCL GPUs, pocl and native threads.")
# Listed by hand, since dpkg-shlibdeps would require LLVM, which precompiled kernels do not need.
execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE glibc)
string(REGEX MATCH "[0-9.]+" glibc "${glibc}")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= ${glibc}), libgcc-s1, libhwloc15, libjansson4, libpng16-16")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "binutils, clang-19, ocl-icd-libopencl1 | libopencl1")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "pocl-opencl-icd")
include(CPack)
