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

install(TARGETS krt)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/krt TYPE INCLUDE)

# The paths in krt.pc are relative to the file, so they hold for any prefix and after a move.
file(RELATIVE_PATH KRT_LIBDIR_TO_INCLUDEDIR ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${PROJECT_SOURCE_DIR}/cmake/krt.pc.in krt.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/krt.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
