# shellcheck shell=bash
# Source this to use the tools and packages that scripts/setup put into .deps/. Where there are none it does nothing.

if krt_tools=$(realpath --canonicalize-existing --quiet "$(dirname "${BASH_SOURCE[0]}")/../.deps/tools/bin") &&
    [[ :$PATH: != *:$krt_tools:* ]]; then
    export PATH=$krt_tools:$PATH
fi

if krt_root=$(realpath --canonicalize-existing --quiet "$(dirname "${BASH_SOURCE[0]}")/../.deps/root/usr") &&
    [[ :$PATH: != *:$krt_root/bin:* ]]; then
    krt_arch=$(gcc -print-multiarch)
    krt_libraries=$krt_root/lib/$krt_arch
    export PATH=$krt_root/bin:$PATH
    export LD_LIBRARY_PATH=$krt_libraries:$krt_root/../lib/$krt_arch${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    export LIBRARY_PATH=$krt_libraries${LIBRARY_PATH:+:$LIBRARY_PATH}
    export C_INCLUDE_PATH=$krt_root/include:$krt_root/include/$krt_arch${C_INCLUDE_PATH:+:$C_INCLUDE_PATH}
    export CMAKE_PREFIX_PATH=$krt_root${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
    export PKG_CONFIG_PATH=$krt_libraries/pkgconfig:$krt_root/share/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
    # The loader reads one folder of drivers, so the machine's own are linked in beside pocl.
    if [[ -d $krt_root/../etc/OpenCL/vendors ]]; then
        export OCL_ICD_VENDORS=${OCL_ICD_VENDORS:-$krt_root/../etc/OpenCL/vendors/}
        cp --symbolic-link --force /etc/OpenCL/vendors/*.icd "$krt_root/../etc/OpenCL/vendors" 2>/dev/null || true
    fi
fi
unset krt_tools krt_root krt_arch krt_libraries
