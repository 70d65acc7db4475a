krt_add_test_program(check_kernels main.c)
target_link_libraries(check_kernels PRIVATE krt_launch)

foreach(kind barriers bounds global local sound)
    krt_add_test(check_${kind} COMMAND check_kernels ${CMAKE_CURRENT_SOURCE_DIR}/kernels/${kind}.cl
                 ENVIRONMENT KRT_CHECK=1 KRT_BACKEND=cpu)
endforeach()

krt_add_test(check_runs SOURCES runs.c ENVIRONMENT KRT_CHECK=1 KRT_BACKEND=cpu)
krt_add_test(check_runs_pocl COMMAND test_check_runs ENVIRONMENT KRT_CHECK=1 KRT_BACKEND=pocl)
set_tests_properties(check_runs_pocl PROPERTIES LABELS plain)
