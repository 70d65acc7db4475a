# Each variant lands in a vendors folder of its own, ${PROJECT_BINARY_DIR}/tests/fake-cl/<name>/, for OCL_ICD_VENDORS.
function(add_fake_driver name variable)
    set(folder ${PROJECT_BINARY_DIR}/tests/fake-cl/${name})
    add_library(krt_fake_cl_${name} MODULE engine.c memory.c platform.c program.c queue.c state.c)
    set_target_properties(krt_fake_cl_${name} PROPERTIES OUTPUT_NAME fake-${name} LIBRARY_OUTPUT_DIRECTORY ${folder})
    target_compile_definitions(krt_fake_cl_${name} PRIVATE FAKE_VARIABLE="${variable}" ${ARGN})
    # -Bsymbolic: the loader exports the same names.
    target_link_options(krt_fake_cl_${name} PRIVATE LINKER:-Bsymbolic)
    target_link_libraries(krt_fake_cl_${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS} m)
    file(GENERATE OUTPUT ${folder}/fake.icd CONTENT "$<TARGET_FILE:krt_fake_cl_${name}>\n")
endfunction()

add_fake_driver(gpu FAKE_CL)
add_fake_driver(second FAKE_CL_SECOND)
add_fake_driver(old FAKE_CL FAKE_OPENCL_1_1)

add_library(krt_fake_cl_control INTERFACE)
target_include_directories(krt_fake_cl_control INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(krt_fake_cl_control INTERFACE FAKE_CL_LIBRARY="$<TARGET_FILE:krt_fake_cl_gpu>")
target_link_libraries(krt_fake_cl_control INTERFACE ${CMAKE_DL_LIBS})
add_dependencies(krt_fake_cl_control krt_fake_cl_gpu krt_fake_cl_second krt_fake_cl_old)
