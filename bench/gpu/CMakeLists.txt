add_executable(krt-bench-gpu arrays.c builds.c launches.c main.c plain.c)
target_compile_definitions(krt-bench-gpu PRIVATE BENCH_KERNEL_DIR="${PROJECT_SOURCE_DIR}/bench/kernels")
target_link_libraries(krt-bench-gpu PRIVATE krt_launch OpenCL::OpenCL)
