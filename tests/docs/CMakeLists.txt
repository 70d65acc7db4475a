if(KRT_SANITIZE)
    return()
endif()

krt_add_test_program(build_program build_program.c)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md
     ${PROJECT_SOURCE_DIR}/examples/*.md)
foreach(page IN LISTS pages)
    file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${page})
    string(MAKE_C_IDENTIFIER ${name} name)
    krt_add_test(page_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/page.sh ${page} $<TARGET_FILE:build_program>
                 ENVIRONMENT SOURCE=${PROJECT_SOURCE_DIR} BUILD=${PROJECT_BINARY_DIR} LIB=${CMAKE_INSTALL_LIBDIR})
    set_tests_properties(page_${name} PROPERTIES RESOURCE_LOCK install)
endforeach()
