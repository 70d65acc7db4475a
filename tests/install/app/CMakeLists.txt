# A user's project. It fetches KRT from KRT_URL if that is set, and otherwise finds an installed one.
cmake_minimum_required(VERSION 4.4)
project(App LANGUAGES C)

if(KRT_URL)
    include(FetchContent)
    FetchContent_Declare(KRT GIT_REPOSITORY ${KRT_URL} GIT_TAG main)
    FetchContent_MakeAvailable(KRT)
else()
    find_package(KRT 0.1 REQUIRED)
endif()

set(examples $ENV{SOURCE}/examples)
foreach(name vector_add black_scholes)
    add_executable(${name} ${examples}/${name}.c)
    target_compile_definitions(${name} PRIVATE KERNEL_DIR="${examples}")
    target_link_libraries(${name} PRIVATE KRT::krt m)
endforeach()
krt_add_kernels(black_scholes ${examples}/black_scholes.cl)
