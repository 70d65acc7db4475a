pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_subdirectory(support)
add_subdirectory(opencl)
add_subdirectory(language)
add_subdirectory(cpu)
add_subdirectory(cli)
add_subdirectory(conformance)
