add_library(krt_pool STATIC pool.c)
target_include_directories(krt_pool PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(krt_pool PUBLIC krt_support)
# Workers outlive a dlclose, so their code has to stay.
target_link_options(krt_pool INTERFACE LINKER:-z,nodelete)
