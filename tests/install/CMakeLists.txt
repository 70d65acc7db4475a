# Uses KRT from outside the checkout, in each way that the manual describes. Sanitized libraries cannot be used so.
if(KRT_SANITIZE)
    return()
endif()

foreach(way find_package pkg_config deb fetch_content bare_machine headers symbols backend)
    krt_add_test(install_${way} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install.sh ${way}
                 ENVIRONMENT SOURCE=${PROJECT_SOURCE_DIR} BUILD=${PROJECT_BINARY_DIR} LIB=${CMAKE_INSTALL_LIBDIR})
    # Installing writes a manifest into the build folder.
    set_tests_properties(install_${way} PROPERTIES RESOURCE_LOCK install)
endforeach()
