add_subdirectory(fake)

set(fake_folder ${PROJECT_BINARY_DIR}/tests/fake-cl)
set(library_folder ${CMAKE_CURRENT_BINARY_DIR}/libraries)

# A library with no OpenCL in it, and one that needs it and cannot find it.
add_library(krt_test_empty SHARED libraries/empty.c)
add_library(krt_test_orphan MODULE libraries/empty.c)
target_link_libraries(krt_test_orphan PRIVATE krt_test_empty)
target_link_options(krt_test_orphan PRIVATE LINKER:--no-as-needed)
set_target_properties(krt_test_empty krt_test_orphan PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${library_folder} SKIP_BUILD_RPATH ON)

add_library(krt_test_machine STATIC machine.c)
target_link_libraries(krt_test_machine PUBLIC krt_test_support krt_fake_cl_control)
target_compile_definitions(krt_test_machine PUBLIC FAKE_FOLDER="${fake_folder}"
    EMPTY_LIBRARY="$<TARGET_FILE:krt_test_empty>" ORPHAN_LIBRARY="$<TARGET_FILE:krt_test_orphan>")
add_dependencies(krt_test_machine krt_test_orphan krt_opencl krt_pocl)

foreach(part discovery failures economy)
    krt_add_test(opencl_${part} SOURCES ${part}.c LIBRARIES krt_test_machine)
endforeach()

# What must hold on any GPU, tried on the fake as each kind and on a real one if there is one.
krt_add_test_program(test_opencl_gpu gpu.c)
function(add_gpu_test name settings)
    krt_add_test(opencl_gpu_${name} COMMAND test_opencl_gpu ${ARGN}
        ENVIRONMENT KRT_BACKEND=opencl OCL_ICD_VENDORS=${fake_folder}/gpu/ OCL_ICD_FILENAMES= FAKE_CL=${settings})
endfunction()
add_gpu_test(discrete "")
add_gpu_test(nvidia suffix=NV,kernel_group=256,registers=128)
add_gpu_test(large suffix=NV,memory=9000000000,max_alloc=2200000000 "*largest_buffer*")
add_gpu_test(integrated integrated=1,shadow=1 "*array*")
krt_add_test(opencl_gpu_real COMMAND test_opencl_gpu ENVIRONMENT KRT_BACKEND=opencl)
set_tests_properties(opencl_gpu_discrete opencl_gpu_integrated PROPERTIES LABELS plain)
krt_skip_thread_sanitizer(opencl_discovery opencl_gpu_large)
