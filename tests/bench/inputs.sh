#!/usr/bin/env bash
# inputs.sh TOOL [LIBRARIES]: seconds, CPU seconds and peak memory of `gate` on inputs of each size
# in $COUNTS: records with their headers, Triton's and CuPy's caches, a Windows library, a .tar.bz2,
# PTX (with `covers` too), and LIBRARIES (by default, the toolkit's), which cuobjdump reads too.
set -euo pipefail
tool=$(realpath "$1")
tests=$(realpath "$(dirname "$0")/..")
libraries=$(realpath "${2:-$("$tests/support/bin/toolkit-folder")/lib64}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

measure() {
    local name=$1
    shift
    command time -o times -f '%e %U %S %M' "$@" >/dev/null 2>&1 || true
    tail -n 1 times |
        awk -v name="$name" '{ printf "%-28s %8.2f %8.2f %8d\n", name, $1, $2 + $3, $4 / 1024 }'
}

mkdir -p project/include built
for i in {1..200}; do
    seq -f "constexpr int value_${i}_%g = 1;" 100 >"project/include/$i.h"
    echo "#include <$i.h>"
done >project/k.cu
cat "$tests/launch/sources/bounded.cu" >>project/k.cu
"$tool" launch nvcc -c -arch=sm_80 -Iproject/include project/k.cu -o built/k.o
tar -xf "$tests/launch/sources/jit-caches.tar.xz"

printf '%-28s %8s %8s %8s\n' input seconds 'CPU s' MB
for count in ${COUNTS:-10 2000}; do
    mkdir "records-$count" "triton-$count"
    for ((i = 0; i < count; i++)); do
        cp built/k.o "records-$count/$i.o" && cp built/k.o.spillway "records-$count/$i.o.spillway"
    done
    for ((i = 0; i < count; i += 4)); do cp -r triton "triton-$count/$i"; done
    measure "$count records" "$tool" gate "records-$count"
    measure "$count Triton variants" "$tool" gate "triton-$count"
    mkdir "cupy-$count" "windows-$count"
    cubins=(cupy/*)
    for ((i = 0; i < count; i++)); do
        cp "${cubins[i % 2]}" "cupy-$count/$i.cubin" && cp "$tests/fuzz/binary/tiny.obj" "windows-$count/$i.obj"
    done
    ar rcS "$count.lib" "windows-$count"/* && tar -cjf "$count.tar.bz2" "windows-$count"
    printf '%s\n' '.version 8.0' '.target sm_80' '.address_size 64' >"$count.ptx"
    seq -f '.visible .entry k%g() { ret; }' "$count" >>"$count.ptx"
    measure "$count CuPy kernels" "$tool" gate "cupy-$count"
    measure "$count objects in a .lib" "$tool" gate "$count.lib"
    measure "$count objects in a .tar.bz2" "$tool" gate "$count.tar.bz2"
    measure "$count kernels of PTX" "$tool" gate "$count.ptx"
    measure '  by ptxas alone' ptxas -arch sm_80 "$count.ptx" -o out.cubin
    measure '  by covers' "$tool" covers "$count.ptx" --gpu H100
done
measure libraries "$tool" gate "$libraries"
measure 'libraries, by cuobjdump' find -L "$libraries" -type f -name '*.so*' -exec cuobjdump -res-usage {} ';'
