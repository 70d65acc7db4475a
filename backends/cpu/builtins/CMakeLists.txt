add_library(krt_builtins_host STATIC printf_host.c)
target_link_libraries(krt_builtins_host PUBLIC ${CMAKE_DL_LIBS})
target_include_directories(krt_builtins_host INTERFACE ..)
if(KRT_NO_COMPILER)
    return()
endif()

set(KRT_BUILTINS_PACK "" CACHE FILEPATH "builtins.pack of another build of the same source, to use it as it is")

# Defining one overload hides clang's implicit declarations of the others, hence the full header.
# Contraction is off because the error-free sums and products must stay as they are written.
function(compile_builtins source real_bits)
    get_filename_component(name ${source} NAME_WE)
    string(APPEND name "${real_bits}")
    add_custom_command(OUTPUT ${name}.bc
        COMMAND ${KRT_CLANG} -x cl -cl-std=CL1.2 -target nvptx64-- -O2 -Xclang -disable-llvm-passes
                -cl-no-stdinc -include opencl-c.h -ffp-contract=off -cl-fp32-correctly-rounded-divide-sqrt
                -Wall -Wextra -Werror -DREAL_BITS=${real_bits} -emit-llvm -c ${source} -o ${name}.bc -MD -MF ${name}.d
        DEPENDS ${source}
        DEPFILE ${name}.d
        VERBATIM)
    set(bitcode ${bitcode} ${name}.bc PARENT_SCOPE)
endfunction()

if(KRT_BUILTINS_PACK)
    set(pack ${KRT_BUILTINS_PACK})
else()
    file(GLOB sources CONFIGURE_DEPENDS library/*.cl)
    foreach(source IN LISTS sources)
        compile_builtins(${source} "")
    endforeach()
    file(GLOB sources CONFIGURE_DEPENDS library/real/*.cl)
    foreach(source IN LISTS sources)
        compile_builtins(${source} 32)
        compile_builtins(${source} 64)
    endforeach()

    add_executable(krt_builtins_packer packer.c pack.c)
    target_link_libraries(krt_builtins_packer PRIVATE krt_llvm)
    set_target_properties(krt_builtins_packer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

    set(pack ${CMAKE_CURRENT_BINARY_DIR}/builtins.pack)
    add_custom_command(OUTPUT ${pack}
        COMMAND krt_builtins_packer ${pack} ${KRT_LIBCLC} ${bitcode}
        DEPENDS krt_builtins_packer ${KRT_LIBCLC} ${bitcode}
        COMMENT "Packing the OpenCL C built-ins"
        VERBATIM)
endif()

add_library(krt_builtins_link STATIC embedded.c link.c pack.c printf_lower.c)
set_source_files_properties(embedded.c PROPERTIES
    OBJECT_DEPENDS ${pack}
    COMPILE_DEFINITIONS "BUILTINS_PACK_PATH=\"${pack}\"")
target_link_libraries(krt_builtins_link PUBLIC krt_llvm)
# Included as "builtins/link.h", since <link.h> is the C library's.
target_include_directories(krt_builtins_link INTERFACE ..)
