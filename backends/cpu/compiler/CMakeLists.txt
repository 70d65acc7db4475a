add_executable(krt-cpu-compiler frontend.c image.c main.c server.c steps.c tool.c types.c ../protocol.c)
target_compile_definitions(krt-cpu-compiler PRIVATE KRT_CLANG="${KRT_CLANG}" KRT_LINKER="${KRT_LINKER}"
                                                    KRT_CLANG_RESOURCE_DIR="${KRT_CLANG_RESOURCE_DIR}")
target_link_libraries(krt-cpu-compiler PRIVATE krt_builtins_link krt_codegen krt_instrument krt_llvm krt_support)
# The cache knows the compiler by its build ID.
target_link_options(krt-cpu-compiler PRIVATE LINKER:--build-id)
set_target_properties(krt-cpu-compiler PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${KRT_PLUGIN_BUILD_DIR}
                                                  INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS krt-cpu-compiler DESTINATION ${KRT_PLUGIN_INSTALL_DIR})
