krt_add_test_program(check_kernels main.c)
target_link_libraries(check_kernels PRIVATE krt_launch)

foreach(kind barriers bounds global local sound)
    krt_add_test(check_${kind} COMMAND check_kernels ${CMAKE_CURRENT_SOURCE_DIR}/kernels/${kind}.cl
                 ENVIRONMENT KRT_CHECK=1 KRT_BACKEND=cpu)
endforeach()
