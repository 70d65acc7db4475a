# krt_add_kernels(TARGET FILE.cl... [OPTIONS word...])
#
# Embeds each file in TARGET with its includes and native code, and links KRT::krt. The target's sources can then
# include "FILE.cl.h". OPTIONS are build options, such as -DTILE=16 or -Iinclude, from the current source folder.
cmake_policy(PUSH)
cmake_policy(VERSION 3.20...4.4) # Runs in users' projects. DEPFILE works with every generator from 3.20.

function(krt_add_kernels target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "OPTIONS")
    if(NOT TARGET ${target} OR NOT arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "krt_add_kernels takes a target that exists, and then one or more .cl files")
    endif()
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.krt")
    file(MAKE_DIRECTORY "${folder}")
    # In KRT's own tree, the compiler has to be built first.
    set(tools KRT::cli)
    foreach(tool krt_cpu krt-cpu-compiler)
        if(TARGET ${tool})
            list(APPEND tools ${tool})
        endif()
    endforeach()

    foreach(file IN LISTS arg_UNPARSED_ARGUMENTS)
        cmake_path(ABSOLUTE_PATH file NORMALIZE)
        cmake_path(GET file FILENAME name)
        get_property(names TARGET ${target} PROPERTY KRT_KERNEL_FILES)
        if(name IN_LIST names)
            message(FATAL_ERROR "krt_add_kernels: ${target} has two files named ${name}; rename one")
        endif()
        set_property(TARGET ${target} APPEND PROPERTY KRT_KERNEL_FILES "${name}")

        set(stem "${folder}/${name}")
        add_custom_command(OUTPUT "${stem}.c" "${stem}.h"
            COMMAND KRT::cli compile -o "${stem}" --depfile "${stem}.d" ${arg_OPTIONS} "${file}"
            DEPENDS "${file}" ${tools}
            DEPFILE "${stem}.d"
            WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
            COMMENT "Compiling the kernels of ${name}"
            VERBATIM)
        if(NOT CMAKE_C_COMPILER_LOADED)
            set_source_files_properties("${stem}.c" PROPERTIES LANGUAGE CXX)
        endif()
        target_sources(${target} PRIVATE "${stem}.c" "${stem}.h")
    endforeach()
    target_include_directories(${target} PRIVATE "${folder}")
    # Not target_link_libraries, whose two signatures cannot be mixed on one target.
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES KRT::krt)
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES $<LINK_ONLY:KRT::krt>)
endfunction()

cmake_policy(POP)
