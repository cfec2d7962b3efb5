#!/bin/sh
# Runs libFuzzer, under ASan and UBSan, on the readers of source, of PTX, of rule files and
# of projects. Needs clang.
# Usage: tools/fuzz.sh [SECONDS for each target (600)] [source|ptx|rules|check]...
# An input that fails is left in build/fuzz; give it to build/fuzz/TARGET to see it fail again.
set -eu
cd "$(dirname "$0")/.."
seconds=${1:-600}
[ $# -eq 0 ] || shift
[ $# -gt 0 ] || set -- source ptx rules check
out=build/fuzz
mkdir -p "$out/source.corpus" "$out/ptx.corpus" "$out/rules.corpus" "$out/check.corpus"

# The tests' inputs are the seeds, and the words that the code looks for are the dictionary.
cp src/port/*.rules "$out/rules.corpus"
grep -ohE '"([^"\\]|\\.){12,}"' tests/c/port/test_*.c tests/c/check/test_*.c \
    tests/c/ptx/test_*.c |
    sed 's/^"//; s/"$//; s/\\"/"/g' | {
    number=0
    while IFS= read -r line; do
        number=$((number + 1))
        printf '%b' "$line" >"$out/source.corpus/seed-$number"
    done
}
cp "$out"/source.corpus/seed-* "$out/check.corpus"
cp "$out"/source.corpus/seed-* "$out/ptx.corpus"
cat src/port/*.c src/ptx/*.c src/ptx/*.def src/check/*.c src/check/*.def |
    grep -o '"[^"\\]*"' | tr -d '"' | tr ' |' '[\n*]' |
    cat - "tests/c/port/fuzz.words" | sort -u | sed -n 's/^.\{2,40\}$/"&"/p' >"$out/words"

for target; do
    "${CLANG:-clang}" -std=c11 -O1 -g -fsanitize=fuzzer,address,undefined \
        -fno-sanitize-recover=all -D_GNU_SOURCE -DADA_VERSION='"fuzz"' -Iinclude -Isrc \
        tests/c/*/"fuzz_$target.c" src/base/*.c src/names/*.c src/port/*.c src/ptx/*.c \
        src/pysource/*.c src/identity/identity.c src/identity/architectures.c src/packages/*.c \
        src/check/*.c -o "$out/$target"
    "$out/$target" -max_total_time="$seconds" -max_len=1024 -timeout=5 -dict="$out/words" \
        -artifact_prefix="$out/$target-" -print_final_stats=1 "$out/$target.corpus"
done
