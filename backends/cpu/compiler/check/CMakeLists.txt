set(guards ${CMAKE_CURRENT_BINARY_DIR}/guards.bc)
add_custom_command(OUTPUT ${guards}
    COMMAND ${KRT_CLANG} -std=c23 -target nvptx64-- -ffreestanding -O2 -Wall -Wextra -Werror
            -I${CMAKE_CURRENT_SOURCE_DIR}/../.. -emit-llvm -c ${CMAKE_CURRENT_SOURCE_DIR}/guards.c -o ${guards}
            -MD -MF ${guards}.d
    DEPENDS guards.c
    DEPFILE ${guards}.d
    VERBATIM)
# Never built: it gives editors and clang-tidy a command for that file.
add_library(krt_guards OBJECT EXCLUDE_FROM_ALL guards.c)

add_library(krt_instrument STATIC accesses.c instrument.c uses.c variables.c vector_parts.c)
set_source_files_properties(instrument.c PROPERTIES
    OBJECT_DEPENDS ${guards}
    COMPILE_DEFINITIONS "GUARDS_PATH=\"${guards}\"")
target_link_libraries(krt_instrument PRIVATE krt_codegen krt_support)
