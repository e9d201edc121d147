# shellcheck shell=bash
# expect OUTPUT PATTERN...: exits unless each extended regular expression matches a line of OUTPUT.
expect() {
    local output=$1 pattern
    shift
    for pattern in "$@"; do
        grep -Eq -- "$pattern" <<<"$output" && continue
        printf '%s\n\nFAILED: no line matches /%s/\n' "$output" "$pattern"
        exit 1
    done
}
