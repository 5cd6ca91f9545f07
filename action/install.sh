# Uses the crapgate on PATH, or builds the ref of this action that the workflow pinned.
# shellcheck shell=bash

binary_directory=$RUNNER_TEMP/crapgate-bin

# Sets the step's outputs. It sets a cache key only if crapgate has to be installed.
prepare_job() {
    local tool
    for tool in git curl jq; do
        if ! command -v "$tool" >/dev/null; then
            echo "::error title=crapgate::The action needs $tool; install it in an earlier step."
            exit 1
        fi
    done
    echo "state=$(mktemp -d "$RUNNER_TEMP/crapgate.XXXXXX")" >>"$GITHUB_OUTPUT"
    if command -v crapgate >/dev/null; then
        warn_if_version_differs
    else
        printf 'directory=%s\nkey=crapgate-%s\n' "$binary_directory" "$(compute_build_digest)" >>"$GITHUB_OUTPUT"
    fi
}

warn_if_version_differs() {
    local pinned_version
    pinned_version=$(sed -n 's/^version = "\(.*\)".*/\1/p' "$GITHUB_ACTION_PATH/Cargo.toml")
    if [ "$(crapgate --version)" != "crapgate $pinned_version" ]; then
        print_warning "The crapgate on PATH is used, and it is not this action's version, $pinned_version."
    fi
}

# Hashes the sources, since a ref can move, and the OS version, since the binary links its C library.
compute_build_digest() (
    cd "$GITHUB_ACTION_PATH" || exit
    {
        uname -sm
        cat /etc/os-release 2>/dev/null || uname -r
        find Cargo.toml Cargo.lock analyzers host lanes sdk wit -type f -print0 |
            LC_ALL=C sort -z | xargs -0 git hash-object --no-filters
    } | git hash-object --stdin
)

install_binary() {
    if [ ! -x "$binary_directory/crapgate" ]; then
        # Build in the action's directory, so that the checkout's cargo and rustup settings do not apply.
        cd "$GITHUB_ACTION_PATH" || exit
        sh scripts/setup
        cargo build --release --locked --target-dir "$RUNNER_TEMP/crapgate-build"
        mkdir -p "$binary_directory"
        cp "$RUNNER_TEMP/crapgate-build/release/crapgate" "$binary_directory/"
        rm -rf "$RUNNER_TEMP/crapgate-build"
    fi
    echo "$binary_directory" >>"$GITHUB_PATH"
}
