add_library(krt_launch_words STATIC array_file.c launch.c timing.c words.c)
target_include_directories(krt_launch_words PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(krt_launch_words PUBLIC krt_support m)

add_library(krt_launch STATIC bound.c)
target_link_libraries(krt_launch PUBLIC krt_launch_words krt)
