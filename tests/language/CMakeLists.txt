add_library(krt_language_common STATIC common/setup.c)
target_include_directories(krt_language_common PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(krt_language_common PUBLIC krt_test_support)

function(add_language_program target)
    krt_add_test_program(${target} ${ARGN})
    target_link_libraries(${target} PRIVATE krt_language_common)
endfunction()

add_language_program(random_kernels
    random/expression.c random/index.c random/main.c random/sample.c random/statement.c random/trial.c)

pkg_check_modules(MPFR REQUIRED IMPORTED_TARGET mpfr>=4.2)
add_language_program(accuracy accuracy/functions.c accuracy/main.c)
target_link_libraries(accuracy PRIVATE PkgConfig::MPFR)

add_language_program(builtin_sweep sweep/groups.c sweep/main.c)

add_language_program(large_kernels large/main.c large/shapes.c)

find_path(KRT_PIGLIT_DIR generated_tests/cl PATHS ${PROJECT_SOURCE_DIR}/.deps/piglit/usr/lib /usr/lib
          PATH_SUFFIXES ${CMAKE_LIBRARY_ARCHITECTURE}/piglit piglit)
add_language_program(piglit_runner piglit/main.c piglit/script.c)
target_compile_definitions(piglit_runner PRIVATE "PIGLIT_DIR=\"${KRT_PIGLIT_DIR}\"")

krt_add_test(features SOURCES features.c ENVIRONMENT KRT_BACKEND=cpu)
target_compile_definitions(test_features PRIVATE "FEATURES_PATH=\"${CMAKE_CURRENT_SOURCE_DIR}/features.cl\"")
krt_add_test(features_one_lane COMMAND test_features ENVIRONMENT KRT_BACKEND=cpu KRT_CPU_LANES=1)
krt_add_test(features_checked COMMAND test_features ENVIRONMENT KRT_BACKEND=cpu KRT_CHECK=1)
set_tests_properties(features_one_lane PROPERTIES LABELS plain)

# A quick share of each. scripts/test-language runs them whole. Sanitizers do not see into generated code, so they
# get only enough to pass through the compiler's own.
file(GLOB idioms CONFIGURE_DEPENDS idioms/*.cl)
if(KRT_SANITIZE)
    krt_add_test(vector_idioms COMMAND random_kernels files cpu-1,cpu ${idioms})
    krt_add_test(random_kernels COMMAND random_kernels run cpu-1,cpu 1 20)
    krt_add_test(piglit COMMAND piglit_runner cpu 0 90)
    krt_skip_thread_sanitizer(random_kernels vector_idioms)
    return()
endif()
krt_add_test(random_kernels COMMAND random_kernels run cpu-1,cpu 1 100)
krt_add_test(random_kernels_everywhere COMMAND random_kernels run pocl,cpu,avx2,sse2,checked 201 10)
krt_add_test(piglit COMMAND piglit_runner cpu 0 20)
krt_add_test(vector_idioms COMMAND random_kernels files cpu-1,cpu,cpu-16,avx2,sse2 ${idioms})
krt_add_test(builtin_sweep COMMAND builtin_sweep cpu-1,cpu 101)
krt_add_test(accuracy COMMAND accuracy cpu 100)
krt_add_test(large_kernels COMMAND large_kernels cpu-1,cpu 2)
