# shellcheck shell=bash
# Finds the tests that `./dev test` skipped, in its log. Source it after setup.sh.

# The Rust tests' output, and a line from tests/support/skipped-reporter.ts for each browser test that was skipped.
# shellcheck disable=SC2154 # From setup.sh.
test_log="$target_dir/tests.log"
# The browser tests run in another folder.
[[ "$test_log" == /* ]] || test_log="$PWD/$test_log"

# logged COMMAND...
logged() { "$@" 2>&1 | tee -a "$test_log"; }

# One "NAME: REASON" to a line. A test writes past the harness, so its report may cut one of the harness's lines in two.
skipped_tests() {
    sed -nE -e 's/.*SKIPPED (.+: .+)/\1/p' -e 's/^(test (.+) \.\.\. )?(ignored(, .*)?)$/\2: \3/p' "$test_log" | sort -u
}

list_skipped() {
    local status=$? skipped
    skipped=$(skipped_tests)
    [[ $status == 0 ]] || say "This run failed. Tests that it did not reach are not listed as skipped."
    if [[ -z "$skipped" ]]; then
        say "Skipped tests: none"
    else
        say "Skipped tests:"
        printf '%s\n' "$skipped" >&2
    fi
}

list_skipped_at_exit() {
    mkdir -p "$target_dir"
    : >"$test_log"
    trap list_skipped EXIT
}

# fail_if_skipped_without EXCUSE...: each is a pattern for the start of a reason.
fail_if_skipped_without() {
    local unexcused IFS='|'
    unexcused=$(skipped_tests | sed -E "\%: ($*)%d")
    [[ -z "$unexcused" ]] || fail "These tests were skipped, though they could have run:"$'\n'"$unexcused"
}
