# The shared library and the probe live in krt/opencl/, where core does not take them for plugins.
set(helper_build_dir ${KRT_PLUGIN_BUILD_DIR}/opencl)

add_library(krt_opencl_driver STATIC driver/api.c driver/files.c driver/listing.c)
target_include_directories(krt_opencl_driver SYSTEM PUBLIC ${KRT_OPENCL_INCLUDE_DIR})
target_link_libraries(krt_opencl_driver PUBLIC krt_support)

add_executable(krt_opencl_probe probe/builder.c probe/drivers.c probe/loader.c probe/main.c probe/registry.c)
set_target_properties(krt_opencl_probe PROPERTIES
    OUTPUT_NAME krt-opencl-probe RUNTIME_OUTPUT_DIRECTORY ${helper_build_dir})
target_link_libraries(krt_opencl_probe PRIVATE krt_opencl_driver)

add_library(krt_opencl_host SHARED
    host/blocks.c host/buffer.c host/builders.c host/catalog.c host/compile.c host/copy.c host/device.c host/discover.c
    host/enqueue.c host/errors.c host/launch.c host/lifetime.c host/places.c host/program.c host/report.c host/rewrite.c
    host/scan.c host/shape.c host/shield.c host/sweeper.c host/tokens.c host/transfer.c host/types.c host/unclaimed.c
    host/variant.c host/work.c ../pocl/preconditions.c)
set_target_properties(krt_opencl_host PROPERTIES
    OUTPUT_NAME krt-opencl-host LIBRARY_OUTPUT_DIRECTORY ${helper_build_dir})
target_compile_definitions(krt_opencl_host PRIVATE KRT_VERSION="${PROJECT_VERSION}")
target_link_libraries(krt_opencl_host PRIVATE krt_opencl_driver krt_pool m)
add_dependencies(krt_opencl_host krt_opencl_probe)
krt_keep_loaded(krt_opencl_host)

install(TARGETS krt_opencl_host krt_opencl_probe DESTINATION ${KRT_PLUGIN_INSTALL_DIR}/opencl)

function(krt_add_opencl_plugin name)
    krt_add_plugin(${name} plugin.c)
    target_link_libraries(krt_${name} PRIVATE krt_opencl_host)
    set_target_properties(krt_${name} PROPERTIES INSTALL_RPATH "$ORIGIN/opencl" BUILD_WITH_INSTALL_RPATH ON)
endfunction()

krt_add_opencl_plugin(opencl)
