# Each example checks its own answer. Here they run on cpu, and on pocl with the checker and a real GPU's limits.
set(examples vector_add mandelbrot life nbody black_scholes blur matmul rbm conjugate_gradients fluid)

function(add_example_tests setup)
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${setup})
    set(blur_arguments mandelbrot.png blurred.png)
    foreach(example IN LISTS examples)
        krt_add_test(example_${example}_${setup} COMMAND ${example} ${${example}_arguments} ENVIRONMENT ${ARGN})
        set_tests_properties(example_${example}_${setup} PROPERTIES WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${setup})
    endforeach()
    set_tests_properties(example_mandelbrot_${setup} PROPERTIES FIXTURES_SETUP picture_${setup})
    set_tests_properties(example_blur_${setup} PROPERTIES FIXTURES_REQUIRED picture_${setup})
endfunction()

add_example_tests(cpu KRT_BACKEND=cpu)
if(KRT_SANITIZE)
    return()
endif()
add_example_tests(pocl KRT_BACKEND=pocl KRT_CHECK=1 KRT_LIMITS=${PROJECT_SOURCE_DIR}/limits/nvidia-h200.json)

krt_add_test(example_mpi COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/mpi.sh ${KRTExamples_BINARY_DIR}/mpi_heat
             ENVIRONMENT KRT_BACKEND=cpu)
