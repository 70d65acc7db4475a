add_executable(krt-cpu-compiler frontend.c image.c main.c server.c steps.c tool.c types.c ../protocol.c)
target_compile_definitions(krt-cpu-compiler PRIVATE KRT_CLANG="${KRT_CLANG}" KRT_LINKER="${KRT_LINKER}"
                                                    KRT_CLANG_RESOURCE_DIR="${KRT_CLANG_RESOURCE_DIR}")
set(KRT_KERNEL_TRIPLE "" CACHE STRING "Compile kernels for another architecture, to serve a KRT under an emulator")
target_compile_definitions(krt-cpu-compiler PRIVATE KRT_KERNEL_TRIPLE="${KRT_KERNEL_TRIPLE}")
target_link_libraries(krt-cpu-compiler PRIVATE krt_builtins_link krt_codegen krt_instrument krt_llvm krt_support)
# The cache knows the compiler by its build ID.
target_link_options(krt-cpu-compiler PRIVATE LINKER:--build-id)
set_target_properties(krt-cpu-compiler PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${KRT_PLUGIN_BUILD_DIR}
                                                  INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS krt-cpu-compiler DESTINATION ${KRT_PLUGIN_INSTALL_DIR})

# It is loaded into clang, where a sanitizer's runtime is not.
add_library(krt_cpu_resident MODULE resident.c)
target_compile_options(krt_cpu_resident PRIVATE -fno-sanitize=all)
target_link_options(krt_cpu_resident PRIVATE -fno-sanitize=all)
set_target_properties(krt_cpu_resident PROPERTIES PREFIX "" OUTPUT_NAME resident
                                                  LIBRARY_OUTPUT_DIRECTORY ${KRT_PLUGIN_BUILD_DIR}/cpu)
add_dependencies(krt-cpu-compiler krt_cpu_resident)
install(TARGETS krt_cpu_resident LIBRARY DESTINATION ${KRT_PLUGIN_INSTALL_DIR}/cpu)
