#!/bin/bash
# Where the cpu backend is not installed, KRT_CHECK must fail and not pass. usage: without_checker.sh LIB-FOLDER KRT
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/krt"
cp -P "$1"/libkrt.so* "$work"
ln -s "$1/krt/pocl.so" "$1/krt/opencl" "$work/krt"
echo 'kernel void k(global int *x) { x[0] = 1; }' >"$work/k.cl"
export LD_LIBRARY_PATH=$work

"$2" run "$work/k.cl" 1 auto 'out:i32[1]'
if KRT_CHECK=1 "$2" run "$work/k.cl" 1 auto 'out:i32[1]' 2>"$work/errors"; then
    echo "it ran unchecked"
    exit 1
fi
grep 'the checker is not installed' "$work/errors"
