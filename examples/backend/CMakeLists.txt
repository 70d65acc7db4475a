# A backend of your own, built against an installed KRT: cmake -S examples/backend -B /tmp/serial
cmake_minimum_required(VERSION 4.4)
project(SerialBackend LANGUAGES C)
if(PROJECT_IS_TOP_LEVEL)
    find_package(KRT REQUIRED)
endif()

add_library(serial MODULE plugin.c program.c)
target_compile_definitions(serial PRIVATE _GNU_SOURCE DEFAULT_COMPILER="${CMAKE_C_COMPILER}")
target_link_libraries(serial PRIVATE KRT::backend ${CMAKE_DL_LIBS})
set_target_properties(serial PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden
                                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
