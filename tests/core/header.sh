#!/bin/bash
# usage: header.sh C-COMPILER CLANG. The second also serves as the C++ compiler.
set -u
cd "$(dirname "$0")" || exit
flags=(-fsyntax-only -I../../include -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wcast-qual -Wundef)
status=0
check() {
    "$@" "${flags[@]}" -Werror -DMISTAKE=0 header.c || status=1
    for mistake in 1 2 3 4; do
        if "$@" "${flags[@]}" -DMISTAKE=$mistake header.c 2>/dev/null; then
            echo "$* accepts mistake $mistake"
            status=1
        fi
    done
}
check "$1" -std=c11
check "$1" -std=c23
check "$2" -std=c11
check "$2" -x c++ -std=c++17 -Wold-style-cast
exit $status
