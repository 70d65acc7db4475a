pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

add_library(krt_core_test_common STATIC common.c)
target_include_directories(krt_core_test_common PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(krt_core_test_common PUBLIC krt_test_support krt_fake_cl_control)
target_compile_definitions(krt_core_test_common PUBLIC
    FAKE_VENDORS="${PROJECT_BINARY_DIR}/tests/fake-cl/gpu/" OLD_FAKE_VENDORS="${PROJECT_BINARY_DIR}/tests/fake-cl/old/"
    BROKEN_PLUGINS="${CMAKE_CURRENT_BINARY_DIR}/broken")

foreach(name cache endurance environment fallback process selection)
    krt_add_test(core_${name} SOURCES ${name}.c LIBRARIES krt_core_test_common PkgConfig::JANSSON)
endforeach()

foreach(flaw failing future incomplete nameless)
    add_library(krt_broken_${flaw} MODULE broken_plugin.c)
    set_target_properties(krt_broken_${flaw} PROPERTIES
        PREFIX "" OUTPUT_NAME ${flaw} LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/broken)
    target_include_directories(krt_broken_${flaw} PRIVATE ${PROJECT_SOURCE_DIR}/include)
    target_compile_definitions(krt_broken_${flaw} PRIVATE FLAW_${flaw})
    add_dependencies(test_core_selection krt_broken_${flaw})
endforeach()

add_executable(unload unload.c)
set_target_properties(unload PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(unload PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(unload PRIVATE KRT_LIBRARY="$<TARGET_FILE:krt>")
target_link_libraries(unload PRIVATE ${CMAKE_DL_LIBS})
foreach(backend cpu pocl)
    krt_add_test(core_unload_${backend} COMMAND unload ENVIRONMENT KRT_BACKEND=${backend})
endforeach()

krt_skip_thread_sanitizer(core_environment)

# Each run is a process, which takes a second to start under ThreadSanitizer.
if(KRT_SANITIZE STREQUAL thread)
    set(only_sweeps "thread starts")
endif()
krt_add_test(core_faults SOURCES faults/injector.c faults/main.c faults/scenario.c LIBRARIES krt_core_test_common
             COMMAND test_core_faults ${only_sweeps})
set_tests_properties(core_faults PROPERTIES COST 100) # The longest starts first.
# With -O2 its wrappers end in tail calls. LeakSanitizer knows the dynamic linker's own allocations by malloc's caller.
set_source_files_properties(faults/injector.c PROPERTIES
    COMPILE_OPTIONS "-O2;-fno-sanitize=all;-fno-builtin"
    COMPILE_DEFINITIONS KRT_LIBRARY_DIR="${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/")

# Built as an object too, so that the linter knows how.
add_library(krt_header_test OBJECT header.c)
target_link_libraries(krt_header_test PRIVATE krt)
find_program(KRT_TEST_CLANG NAMES clang-19 clang REQUIRED)
krt_add_test(core_header COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/header.sh ${CMAKE_C_COMPILER} ${KRT_TEST_CLANG})

krt_add_test(core_without_checker
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/without_checker.sh ${CMAKE_LIBRARY_OUTPUT_DIRECTORY} $<TARGET_FILE:krt_cli>)
