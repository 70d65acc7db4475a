find_path(KRT_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

add_library(krt_support STATIC child.c file.c hash.c quota.c text.c thread.c)
target_include_directories(krt_support PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_include_directories(krt_support SYSTEM PRIVATE ${KRT_XXHASH_INCLUDE_DIR})
target_link_libraries(krt_support PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
