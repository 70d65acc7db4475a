add_subdirectory(launch)

pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(PNG REQUIRED IMPORTED_TARGET libpng)

add_executable(krt_cli bench.c compare.c compile.c crash.c doctor.c embedding.c image.c info.c json.c main.c options.c
                       progress.c request.c run.c staging.c trial.c wrappers.c)
target_link_libraries(krt_cli PRIVATE krt_launch PkgConfig::JANSSON PkgConfig::PNG)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(krt_cli PROPERTIES OUTPUT_NAME krt INSTALL_RPATH $ORIGIN/${bin_to_lib})
