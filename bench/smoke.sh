#!/bin/sh
# smoke.sh CGPU-BENCH: the twin's rows pass their checks on small inputs, and their report can be published.
set -eu

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
here=$(dirname "$0")

"$1" --tsv --quick cpu >"$folder/results.tsv"
cat "$folder/results.tsv"
"$1" --list cpu >"$folder/rows"
cut -f 1,2 "$folder/results.tsv" | tr '\t' : | cmp - "$folder/rows"
# Each row ran, whether or not its peer did, and the one whose peer is our own has a ratio.
awk -F '\t' 'NF != 10 || $5 $3 == "skipped" || ($1 == "saxpy_slices" && $3 + 0 <= 0) { exit 1 }' "$folder/results.tsv"

cp "$here/../docs/performance.md" "$here/../docs/performance-parts.md" "$folder"
printf 'whole/part\tcuda\t0.5\t\t2\t1\t\tnvcc\ta card\t\n' >>"$folder/results.tsv"
python3 "$here/publish.py" "$folder/results.tsv" "$folder/performance.md" "$folder/performance.svg" \
    "$folder/performance-parts.md"
grep -q '^| .part. | 0.50 |$' "$folder/performance-parts.md"
[ "$(grep -c '| cpu |' "$folder/performance.md")" -eq "$(wc -l <"$folder/rows")" ]

# The compiler is timed without a device.
"$1" --tsv --quick --no-peers --part=strings compile:vulkan |
    awk -F '\t' '$5 + 0 <= 0 { exit 1 } END { if ($1 != "compile/strings") exit 1 }'

if "$1" no_such_row 2>"$folder/message"; then exit 1; fi
grep -q 'no_such_row is not' "$folder/message"
