pkg_check_modules(TEST_JANSSON REQUIRED IMPORTED_TARGET jansson)

add_library(krt_test_command STATIC command.c)
target_link_libraries(krt_test_command PUBLIC krt_test_support)
target_compile_definitions(krt_test_command PUBLIC KRT_COMMAND="$<TARGET_FILE:krt_cli>"
                           KRT_SOURCE_DIR="${PROJECT_SOURCE_DIR}" KRT_LIBRARY="$<TARGET_SONAME_FILE:krt>"
                           KRT_PLUGIN_DIR="${KRT_PLUGIN_BUILD_DIR}" FAKE_VENDORS="${PROJECT_BINARY_DIR}/tests/fake-cl/gpu")
add_dependencies(krt_test_command krt_cli)

krt_add_test(cli_run SOURCES run.c LIBRARIES krt_test_command ENVIRONMENT KRT_BACKEND=cpu)
krt_add_test(cli_files SOURCES files.c LIBRARIES krt_test_command ENVIRONMENT KRT_BACKEND=cpu)
krt_add_test(cli_doctor SOURCES doctor.c LIBRARIES krt_test_command PkgConfig::TEST_JANSSON)

krt_add_test(cli_compile SOURCES compile.c LIBRARIES krt_test_command ENVIRONMENT KRT_BACKEND=cpu)
target_compile_definitions(test_cli_compile PRIVATE C_COMPILER="${CMAKE_C_COMPILER}"
                           HEADER_DIR="${CMAKE_CURRENT_BINARY_DIR}/test_cli_compile.krt")
krt_add_kernels(test_cli_compile typed.cl OPTIONS -DBONUS=100)

krt_add_test(kernels_cpu SOURCES kernels.c LIBRARIES krt_test_command ENVIRONMENT KRT_BACKEND=cpu)
krt_add_test(kernels_pocl COMMAND test_kernels_cpu ENVIRONMENT KRT_BACKEND=pocl)
# The harness fails if a runtime's checksum differs from the first.
krt_add_test(bench_harness COMMAND krt-bench --only krt,pocl,precompiled --quick --match increment)
set_tests_properties(kernels_cpu kernels_pocl bench_harness PROPERTIES LABELS plain)
krt_skip_thread_sanitizer(cli_run cli_doctor)
