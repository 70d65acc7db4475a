add_library(krt SHARED
    arguments.c buffer.c device.c discovery.c disk_cache.c errors.c explain.c fallback.c includes.c launcher.c log.c names.c
    need.c options.c param_types.c plugins.c program.c query.c range.c run.c scanner.c settings.c source.c
    source_file.c sync.c unit.c unit_cache.c)
add_library(KRT::krt ALIAS krt)
set_target_properties(krt PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_include_directories(krt PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_definitions(krt PRIVATE KRT_VERSION_TEXT="${PROJECT_VERSION}")
target_link_libraries(krt PRIVATE krt_support)
target_link_options(krt PRIVATE LINKER:-Bsymbolic-functions)
krt_keep_loaded(krt)
