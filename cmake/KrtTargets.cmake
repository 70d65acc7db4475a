# How KRT's own plugins and tests are declared.

# Threads and exit handlers outlive a dlclose, so the code that they run must stay mapped.
function(krt_keep_loaded target)
    target_link_options(${target} PRIVATE LINKER:-z,nodelete LINKER:--as-needed)
    if(NOT KRT_SANITIZE)
        target_link_options(${target} PRIVATE LINKER:--no-undefined)
    endif()
endfunction()

# krt_add_plugin(NAME source...) makes the target krt_NAME, which is built and installed as krt/NAME.so.
function(krt_add_plugin name)
    add_library(krt_${name} MODULE ${ARGN})
    set_target_properties(krt_${name} PROPERTIES
        PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${KRT_PLUGIN_BUILD_DIR})
    target_link_libraries(krt_${name} PRIVATE krt_support)
    krt_keep_loaded(krt_${name})
    install(TARGETS krt_${name} LIBRARY DESTINATION ${KRT_PLUGIN_INSTALL_DIR})
    file(REMOVE ${KRT_PLUGIN_BUILD_DIR}/${name}.absent)
endfunction()

# krt_leave_out(NAME REASON FIX) says why a backend is not built, and leaves a note from which best() says it too.
function(krt_leave_out name reason fix)
    message(NOTICE "KRT: leaving out the ${name} backend: ${reason}; ${fix}")
    file(REMOVE ${KRT_PLUGIN_BUILD_DIR}/${name}.so)
    file(WRITE ${KRT_PLUGIN_BUILD_DIR}/${name}.absent "${reason}\n${fix}\n")
    install(FILES ${KRT_PLUGIN_BUILD_DIR}/${name}.absent DESTINATION ${KRT_PLUGIN_INSTALL_DIR})
endfunction()

# krt_add_test_program(TARGET source...) builds a cmocka program with libkrt and tests/support.
function(krt_add_test_program target)
    add_executable(${target} ${ARGN})
    set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(${target} PRIVATE krt_test_support)
endfunction()

set(KRT_TEST_POCL_CACHE ${PROJECT_BINARY_DIR}/test-cache/pocl CACHE PATH "Where pocl keeps what the tests compile")

# krt_add_test(NAME [SOURCES source...] [COMMAND word...] [LIBRARIES library...] [ENVIRONMENT name=value...])
# With SOURCES it builds and runs test_NAME. No test sees the user's settings or caches. Exit status 77 is a skip.
function(krt_add_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;COMMAND;LIBRARIES;ENVIRONMENT")
    if(arg_SOURCES)
        krt_add_test_program(test_${name} ${arg_SOURCES})
        target_link_libraries(test_${name} PRIVATE ${arg_LIBRARIES})
    endif()
    if(NOT arg_COMMAND)
        set(arg_COMMAND test_${name})
    endif()
    add_test(NAME ${name} COMMAND ${arg_COMMAND})
    set(environment
        KRT_BACKEND= KRT_DEVICE= KRT_LOG= KRT_THREADS= KRT_PLUGIN_PATH= KRT_OPENCL_LIBRARY= KRT_CHECK= KRT_LIMITS=
        KRT_TRACE=
        KRT_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache/krt
        POCL_CACHE_DIR=${KRT_TEST_POCL_CACHE}
        UBSAN_OPTIONS=print_stacktrace=1
        "LSAN_OPTIONS=print_suppressions=0:suppressions='${PROJECT_SOURCE_DIR}/tests/support/leaks.supp'"
        "TSAN_OPTIONS=die_after_fork=0:suppressions='${PROJECT_SOURCE_DIR}/tests/support/races.supp'"
        ${arg_ENVIRONMENT})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()

# These tests have no threads of KRT's to watch that other tests lack, so ThreadSanitizer's run leaves them out.
function(krt_skip_thread_sanitizer)
    if(KRT_SANITIZE STREQUAL thread)
        set_tests_properties(${ARGN} PROPERTIES LABELS plain)
    endif()
endfunction()
