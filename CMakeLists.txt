cmake_minimum_required(VERSION 3.25)
project(KRT VERSION 0.1.0 DESCRIPTION "Runs OpenCL C kernels on the best device there is" LANGUAGES C)

include(CTest)
include(GNUInstallDirs)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra)

# The build tree has the layout of an install tree, so each part finds the others by one relative path.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR})
set(KRT_PLUGIN_INSTALL_DIR ${CMAKE_INSTALL_LIBDIR}/krt)
set(KRT_PLUGIN_BUILD_DIR ${PROJECT_BINARY_DIR}/${KRT_PLUGIN_INSTALL_DIR})

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

option(KRT_WERROR "Treat warnings as errors" OFF)
set(KRT_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")
if(KRT_WERROR)
    add_compile_options(-Werror)
endif()
if(KRT_SANITIZE)
    add_compile_options(-fsanitize=${KRT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${KRT_SANITIZE})
endif()

include(cmake/KrtTargets.cmake)

add_subdirectory(support)
add_subdirectory(core)
add_subdirectory(backends/cpu)
add_subdirectory(backends/opencl)
add_subdirectory(backends/pocl)

if(BUILD_TESTING AND PROJECT_IS_TOP_LEVEL)
    add_subdirectory(tests)
endif()
