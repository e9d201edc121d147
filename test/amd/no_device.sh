#!/usr/bin/env bash
# The real HIP runtime, on a machine with no AMD GPU. usage: no_device.sh CGPU BUNDLE SUITE
set -euo pipefail
cgpu=$1 bundle=$2 suite=$3

fail() {
    echo "$*" >&2
    exit 1
}

info=$(env -u CGPU_BACKEND "$cgpu" info 2>&1)
if [ -e /dev/kfd ] || grep -q '^hip: skipped: found none of' <<<"$info"; then
    echo "skipped: this needs the HIP runtime, and no AMD GPU"
    exit 77
fi
grep -Eq '^hip [0-9.]+: skipped: .*no device' <<<"$info" || fail "cgpu info gives no reason: $info"
grep -q '^default: ' <<<"$info" || fail "no other device was chosen: $info"

status=0
said=$("$cgpu" run --backend hip --kernel bounded "$bundle" 2>&1) || status=$?
[ $status -eq 1 ] || fail "cgpu run ended with status $status: $said"
grep -q 'no device' <<<"$said" || fail "cgpu run gives no reason: $said"

status=0
said=$(env -u CGPU_REQUIRE "$suite" --backend hip 2>&1) || status=$?
[ $status -eq 77 ] || fail "the suite ended with status $status, and not as skipped: $said"
