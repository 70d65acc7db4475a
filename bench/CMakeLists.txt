# One worker program for each API, so that no runtime pays for another's libraries.
add_executable(krt-bench-krt worker.c runtime_krt.c)
target_link_libraries(krt-bench-krt PRIVATE krt_launch)

find_package(OpenCL REQUIRED)
add_executable(krt-bench-opencl worker.c runtime_opencl.c)
target_link_libraries(krt-bench-opencl PRIVATE krt_launch_words OpenCL::OpenCL)

add_executable(krt-bench contenders.c main.c measures.c report.c)
target_compile_definitions(krt-bench PRIVATE BENCH_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                             BENCH_BINARY_DIR="${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(krt-bench PRIVATE krt_launch_words)
add_dependencies(krt-bench krt-bench-krt krt-bench-opencl)

set_target_properties(krt-bench-krt krt-bench-opencl PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(krt-bench-scaling scaling.c)
target_link_libraries(krt-bench-scaling PRIVATE krt_launch)
krt_add_kernels(krt-bench-scaling kernels/blackscholes.cl kernels/increment.cl kernels/mandelbrot.cl kernels/matmul.cl
                kernels/nbody.cl)
if(KRT_SANITIZE)
    set_target_properties(krt-bench-scaling PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

add_subdirectory(gpu)
