#!/bin/bash
# usage: install.sh WAY, with SOURCE and BUILD naming KRT's trees and LIB its library folder.
set -Eeuo pipefail
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR
: "${SOURCE:?}" "${BUILD:?}" "${LIB:?}"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
prefix="$work/moved to here"
vector_add=$SOURCE/examples/vector_add.c

needs() {
    command -v "$1" >/dev/null || { echo "skipped: $1 is not installed" && exit 77; }
}

# says PATTERN COMMAND...: the command succeeds, and a line of its output matches.
says() {
    "${@:2}" 2>&1 | tee output
    grep -Eq -- "$1" output
}

refuses() {
    if "${@:2}" 2>&1 | tee output; then false; fi
    grep -Eq -- "$1" output
}

install_and_move() {
    cmake --install "$BUILD" --prefix "$work/installed" >/dev/null
    mv "$work/installed" "$prefix"
}

# build_project FOLDER TARGET CMAKE-OPTION...: into built/, unoptimized to save time.
build_project() {
    cmake -S "$1" -B built -G Ninja -DCMAKE_BUILD_TYPE=None "${@:3}"
    cmake --build built --target "$2" >build.log || { cat build.log && false; }
}

runs_on_both_backends() {
    KRT_BACKEND=cpu says '^right on cpu' "$1"
    KRT_BACKEND=pocl says '^right on pocl' "$1"
}

test_find_package() {
    install_and_move
    build_project "$SOURCE/tests/install/app" all "-DCMAKE_PREFIX_PATH=$prefix"
    runs_on_both_backends built/vector_add
    runs_on_both_backends built/black_scholes
    KRT_BACKEND=cpu KRT_LOG=debug says "loading $prefix/$LIB/krt/cpu.so" "$prefix/bin/krt" doctor
}

build_with_pkg_config() {
    # Without -r, read undoes the backslashes that pkg-config puts before spaces.
    # shellcheck disable=SC2162
    read -a flags < <(PKG_CONFIG_PATH=$1/$LIB/pkgconfig pkg-config --cflags --libs krt)
    cc "$vector_add" -o vector_add "${flags[@]}"
}

test_pkg_config() {
    install_and_move
    build_with_pkg_config "$prefix"
    runs_on_both_backends ./vector_add
}

test_deb() {
    needs file
    cpack --config "$BUILD/CPackConfig.cmake" -B "$work"
    dpkg -x krt_*.deb root
    build_with_pkg_config "$work/root/usr"
    runs_on_both_backends ./vector_add
    says '^Inst krt ' apt-get install --simulate --no-install-recommends ./krt_*.deb
    test -s root/usr/share/doc/krt/NOTICES -a -s root/usr/share/man/man1/krt.1
}

test_fetch_content() {
    needs git
    git init --quiet --bare --initial-branch=main krt.git
    local git=(git --git-dir=krt.git "--work-tree=$SOURCE" -c user.name=test -c user.email=test@localhost)
    "${git[@]}" add --all
    "${git[@]}" commit --quiet --message "The tree under test"
    build_project "$SOURCE/tests/install/app" black_scholes "-DKRT_URL=file://$work/krt.git" \
        "-DKRT_BUILTINS_PACK=$BUILD/backends/cpu/builtins/builtins.pack"
    runs_on_both_backends built/black_scholes
}

# CMake is pointed at places that hold no LLVM and no OpenCL headers.
test_bare_machine() {
    cmake -S "$SOURCE" -B bare -G Ninja -DCMAKE_BUILD_TYPE=None -DKRT_WERROR=ON -DKRT_LLVM_CONFIG= \
        -DKRT_OPENCL_INCLUDE_DIR= 2>notices
    says "leaving out the cpu backend's compiler: .* without LLVM" cat notices
    says "leaving out the opencl backend: .* without the OpenCL headers" cat notices
    cmake --build bare >/dev/null
    BUILD=bare install_and_move
    build_with_pkg_config "$prefix"
    refuses 'without LLVM.*install clang-19' ./vector_add
    KRT_BACKEND=opencl refuses 'rejected +opencl +KRT was built on a machine without the OpenCL headers' ./vector_add
    grep -q 'fix: install opencl-c-headers' output
}

test_headers() {
    needs g++
    local strict=(-fsyntax-only -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wcast-qual -Wundef -Werror
        "-I$SOURCE/include")
    cat >use.c <<'END'
krt_status use(krt_kernel *kernel, const float *in, float *out, krt_job **job, krt_passes *passes)
{
    krt_run(kernel, krt_range1(1));
    krt_start(job, kernel, krt_range2(1, 2), krt_val(1.5), krt_local(4));
    krt_repeat(passes, kernel, krt_range3(1, 2, 3), krt_pass());
    return krt_run(kernel, krt_range1(4), krt_array(in, 4), krt_out(out, 4), krt_val(4u));
}
END
    for header in krt/krt.h krt/backend.h; do
        for compiler in "gcc -std=c11" "gcc -std=c23" "g++ -x c++ -std=c++23" "clang-19 -std=c11" "g++ -x c++ -std=c++17" "clang-19 -x c++ -std=c++17"; do
            $compiler "${strict[@]}" -include $header use.c
        done
    done
}

exported() {
    nm --dynamic --defined-only --format=just-symbols "$1" | sort
}

test_symbols() {
    install_and_move
    says 'SONAME.*\[libkrt\.so\.[0-9]+\]' readelf --dynamic "$prefix/$LIB/libkrt.so"
    if grep -E 'NEEDED.*(OpenCL|LLVM)' output; then false; fi
    grep -oP '^KRT_API .*?\b\Kkrt_\w+(?=\()' "$prefix/include/krt/krt.h" | sort | diff - <(exported "$prefix/$LIB/libkrt.so")
    for backend in cpu opencl pocl; do
        exported "$prefix/$LIB/krt/$backend.so" | diff <(echo krt_backend) -
    done
}

test_backend() {
    install_and_move
    build_project "$SOURCE/examples/backend" all "-DCMAKE_PREFIX_PATH=$prefix"
    build_with_pkg_config "$prefix"
    export KRT_PLUGIN_PATH=$work/built
    local krt=$prefix/bin/krt
    KRT_BACKEND=serial says '^right on serial' ./vector_add
    KRT_BACKEND=serial says '^checksum +3552060' "$krt" run "$SOURCE/bench/kernels/increment.cl"
    says '^usable +serial +Plain C.*ranks below' "$krt" doctor
    KRT_BACKEND=serial,cpu says '^chosen +serial' "$krt" doctor
    SERIAL_CC=/missing says '^rejected +serial +its C compiler is missing' "$krt" doctor
}

"test_$1"
