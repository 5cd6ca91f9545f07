# Runs `crapgate verify` once, and saves its JSON and its exit code for the later steps.
# shellcheck shell=bash
: "${state_directory?}" "${project_root?}"

# These events have a token with write access, even when the pull request's author is untrusted.
requires_sandbox() {
    [ "$GITHUB_EVENT_NAME" = pull_request_target ] || [ "$GITHUB_EVENT_NAME" = workflow_run ]
}

# Prints the nearest directory at or above $project_root that contains .git, and fails if a symbolic
# link comes first. Git is not asked: an untrusted commit can make $project_root a link to a project
# with a weaker config, or a directory that git treats as a repository and whose config it applies.
find_repository_root() (
    cd -P . && CDPATH='' cd -L -- "$project_root" 2>/dev/null || exit
    directory=$PWD
    while [ ! -L "$directory" ] && [ "$directory" != / ]; do
        if [ -e "$directory/.git" ]; then
            echo "$directory"
            exit
        fi
        directory=$(dirname "$directory")
    done
    exit 1
)

# Prints the value for `verify --base`.
select_base() {
    local checkout=$1 head=$2 base
    base=$(get_pull_request_field .base.sha)
    if [ "${ACTION_DELTA:-}" = false ] && ! requires_sandbox; then
        base=HEAD
    elif [ -z "$base" ]; then
        base=$(get_event_field .merge_group.base_sha)
    elif [ "$(git -C "$checkout" rev-parse --quiet --verify 'HEAD^2' 2>/dev/null)" = "$head" ]; then
        # The first parent of GitHub's test merge commit may be newer than the event's base.
        base=$(git -C "$checkout" rev-parse 'HEAD^1')
    fi
    echo "${base:-HEAD}"
}

# Saves a git error with the message $1 instead of a verdict.
save_error() {
    jq -n --arg message "$1" '{schema: 1, error: {exit: 4, kind: "git", $message}}' >"$state_directory/verify.json"
    echo 4 >"$state_directory/exit-code"
}

# Succeeds if the checkout does not contain the pull request's head. A verdict on such a checkout
# does not apply to the pull request.
is_head_missing() {
    local checkout=$1 head=$2 base=$3
    [ -n "$head" ] && [ "$base" != HEAD ] && ! git -C "$checkout" merge-base --is-ancestor "$head" HEAD 2>/dev/null
}

run_verify() {
    local exit_code=0
    if requires_sandbox; then set -- "$@" --sandbox; fi
    crapgate verify "--repo=$project_root" "$@" --no-tighten --json --github >"$state_directory/verify.json" || exit_code=$?
    echo "$exit_code" >"$state_directory/exit-code"
}

verify_change() {
    local head base checkout=$project_root
    head=$(get_pull_request_field .head.sha)
    if requires_sandbox && [ -z "$head" ]; then
        save_error "no single open pull request was found whose head is this run's commit"
        return
    fi
    if requires_sandbox && ! checkout=$(find_repository_root); then
        save_error "working-directory is not a directory in a checkout, or is behind a symbolic link; set it to the directory that contains the config"
        return
    fi
    base=$(select_base "$checkout" "$head")
    run_verify "--base=$base"
    jq -e 'has("ok")' "$state_directory/verify.json" >/dev/null 2>&1 || return 0
    if is_head_missing "$checkout" "$head" "$base"; then
        save_error "the checkout lacks the pull request's head, $head; pass that ref and fetch-depth: 0 to actions/checkout"
    elif ! requires_sandbox; then
        # All rows are requested, since `crapgate comment` keeps only those in changed files. If the
        # command fails, the comment quotes the error from the JSON.
        crapgate worklist "--repo=$project_root" --top 1000000000 --json >"$state_directory/worklist.json" || true
    fi
}
