find_program(KRT_LLVM_CONFIG llvm-config-19 REQUIRED DOC "llvm-config of LLVM 19")
foreach(part bindir includedir libdir)
    execute_process(COMMAND ${KRT_LLVM_CONFIG} --${part} OUTPUT_VARIABLE llvm_${part} OUTPUT_STRIP_TRAILING_WHITESPACE
                    COMMAND_ERROR_IS_FATAL ANY)
endforeach()
find_library(KRT_LLVM_LIBRARY LLVM-19 HINTS ${llvm_libdir} REQUIRED)
find_program(KRT_CLANG clang HINTS ${llvm_bindir} NO_DEFAULT_PATH REQUIRED DOC "The clang that matches LLVM")
find_program(KRT_LINKER NAMES ld.bfd ld REQUIRED DOC "Links each compiled kernel")
execute_process(COMMAND ${KRT_CLANG} -print-resource-dir OUTPUT_VARIABLE KRT_CLANG_RESOURCE_DIR
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
set(KRT_LLVM_BINDIR ${llvm_bindir})

add_library(krt_llvm SHARED IMPORTED GLOBAL)
set_target_properties(krt_llvm PROPERTIES IMPORTED_LOCATION ${KRT_LLVM_LIBRARY}
                                          INTERFACE_INCLUDE_DIRECTORIES ${llvm_includedir})

include_directories(${CMAKE_CURRENT_SOURCE_DIR})
add_subdirectory(builtins)
add_subdirectory(pool)
add_subdirectory(compiler/codegen)
add_subdirectory(compiler)

pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET hwloc>=2.5)
krt_add_plugin(cpu buffers.c compilers.c launch.c machine.c plugin.c programs.c protocol.c target.c variants.c workspace.c)
target_compile_definitions(krt_cpu PRIVATE KRT_CLANG="${KRT_CLANG}" KRT_LINKER="${KRT_LINKER}"
                           KRT_LLVM_LIBRARY="${KRT_LLVM_LIBRARY}" KRT_CPU_VERSION="${PROJECT_VERSION}")
target_link_libraries(krt_cpu PRIVATE krt_builtins_host krt_pool PkgConfig::HWLOC)
