add_library(krt_test_support STATIC testing.c)
target_include_directories(krt_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(krt_test_support PUBLIC $<TARGET_NAME_IF_EXISTS:krt> krt_support PkgConfig::CMOCKA m)
