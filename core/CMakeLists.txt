pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

add_library(krt SHARED
    arguments.c buffer.c chain.c crew.c device.c discovery.c disk_cache.c embed.c errors.c explain.c fallback.c
    function.c imitation.c includes.c job.c kernel.c launcher.c line.c log.c names.c need.c options.c param_types.c
    passes.c plugins.c profile.c program.c query.c range.c rehearsal.c run.c scanner.c settings.c source.c
    source_file.c staging.c submit.c sync.c trace.c unit.c unit_cache.c)
add_library(KRT::krt ALIAS krt)
set_target_properties(krt PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_include_directories(krt PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_definitions(krt PRIVATE KRT_VERSION_TEXT="${PROJECT_VERSION}")
target_link_libraries(krt PRIVATE krt_support PkgConfig::JANSSON)
target_link_options(krt PRIVATE LINKER:-Bsymbolic-functions)
krt_keep_loaded(krt)
