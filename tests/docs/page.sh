#!/bin/bash
# Tries the code and links of one page of the manual, in an empty folder, against a freshly installed KRT.
# usage: page.sh PAGE BUILD-PROGRAM, with SOURCE, BUILD and LIB as for tests/install.
#
# A `c` block is compiled, and run if it has a main. An `opencl` block is built. A comment above a block adds:
#   <!-- given: DECLARATIONS -->   what a fragment of C uses and does not declare
#   <!-- file: NAME -->            saves the block under that name, for a later block to build
#   <!-- run -->                   runs the block as shell commands
set -euo pipefail
: "${SOURCE:?}" "${BUILD:?}" "${LIB:?}"
page=$1
build_program=$2

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
prefix=$work/prefix
cmake --install "$BUILD" --prefix "$prefix" >/dev/null
export PATH=$prefix/bin:$PATH PKG_CONFIG_PATH=$prefix/$LIB/pkgconfig CMAKE_PREFIX_PATH=$prefix CMAKE_GENERATOR=Ninja
cd "$work"
cp -r "$SOURCE/examples" .
compile=(cc -std=gnu23 -Wall -Werror -Wno-unused "-I$prefix/include")

try_c() {
    local code
    code=$(printf '#line %d "%s"\n%s' "$start" "$page" "$block")
    if [[ $block == *"int main"* ]]; then
        "${compile[@]}" -x c - -o program "-L$prefix/$LIB" "-Wl,-rpath,$prefix/$LIB" -lkrt -lm <<<"$code" && ./program
        return
    fi
    local file_scope='^(static|typedef|#include)'
    [[ $block =~ $file_scope ]] || code=$'void fragment(void) {\n'$code$'\n}'
    printf '#include <%s>\n' krt/krt.h math.h stdio.h stdlib.h string.h | cat - <(echo "${note#given:}" && echo "$code") |
        "${compile[@]}" -x c -fsyntax-only -
}

try_block() {
    case $note:$language in
    "file: "*) printf %s "$block" >"${note#file: }" ;;
    run:*) bash -euxo pipefail -c "$block" ;;
    *:c) try_c ;;
    *:opencl) printf %s "$block" >block.cl && "$build_program" block.cl ;;
    esac
}

failed=0
complain() {
    echo "$page:$1" >&2
    failed=1
}

try_links() {
    local rest=$1 link='\]\(([^):#]+)(#[^)]*)?\)(.*)'
    while [[ $rest =~ $link ]]; do
        rest=${BASH_REMATCH[3]}
        [[ -e $(dirname "$page")/${BASH_REMATCH[1]} ]] || complain "$number: ${BASH_REMATCH[1]} does not exist"
    done
}

number=0 start=0 note=''
fence='^```(.*)' comment='^<!-- (.*) -->$'
mapfile -t lines <"$page"
for line in "${lines[@]}"; do
    ((++number))
    if ((start)) && [[ $line == '```' ]]; then
        try_block || complain "$start: this block failed"
        start=0 note=''
    elif ((start)); then
        block+=$line$'\n'
    elif [[ $line =~ $fence ]]; then
        start=$((number + 1)) language=${BASH_REMATCH[1]} block=''
    elif [[ $line =~ $comment ]]; then
        note=${BASH_REMATCH[1]}
    else
        try_links "$line"
    fi
done
exit $failed
