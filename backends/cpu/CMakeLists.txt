include_directories(${CMAKE_CURRENT_SOURCE_DIR})
add_subdirectory(builtins)
add_subdirectory(pool)
if(NOT KRT_NO_COMPILER)
    add_subdirectory(compiler/codegen)
    add_subdirectory(compiler/check)
    add_subdirectory(compiler)
endif()

pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET hwloc>=2.5)
krt_add_plugin(cpu buffers.c compilers.c contest.c launch.c machine.c plugin.c precompiled.c programs.c protocol.c
               target.c variants.c workspace.c)
target_sources(krt_cpu PRIVATE check/check.c check/history.c check/objects.c check/printing.c check/report.c)
target_compile_definitions(krt_cpu PRIVATE KRT_CLANG="${KRT_CLANG}" KRT_LINKER="${KRT_LINKER}"
                           KRT_LLVM_LIBRARY="${KRT_LLVM_LIBRARY}" KRT_CPU_VERSION="${PROJECT_VERSION}")
target_link_libraries(krt_cpu PRIVATE krt_builtins_host krt_pool PkgConfig::HWLOC)
# The C library's CPU_FEATURE_ACTIVE shifts an int by 31.
set_source_files_properties(target.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=shift)
if(KRT_NO_COMPILER)
    target_compile_definitions(krt_cpu PRIVATE
                               "KRT_NO_COMPILER=\"${KRT_NO_COMPILER}\"" "KRT_COMPILER_FIX=\"${KRT_COMPILER_FIX}\"")
endif()
