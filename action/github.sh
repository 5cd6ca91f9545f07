# Requests to GitHub's API. A failed request prints a warning, and never fails a step.
# shellcheck shell=bash
: "${state_directory?}"

# The login of the workflow's token. The marker alone does not identify the action's comment, since
# any user can start a comment with it.
comment_author='github-actions[bot]'
page_size=100

# Usage: send_request METHOD PATH [CURL_ARGUMENT]...
# PATH is relative to the repository's URL. Sets $http_status, writes the body to response.json, and
# succeeds on a 2xx status. The token is passed on stdin, so that it is not in the process list.
send_request() {
    local method=$1 path=$2
    shift 2
    http_status=$(
        printf 'Authorization: Bearer %s\n' "$ACTION_TOKEN" |
            curl --silent --show-error --max-time 60 --request "$method" --header @- \
                --header 'Accept: application/vnd.github+json' \
                --output "$state_directory/response.json" --write-out '%{http_code}' "$@" \
                "${GITHUB_API_URL:-https://api.github.com}/repos/$GITHUB_REPOSITORY/$path"
    ) || http_status=000
    [[ $http_status = 2?? ]]
}

# Usage: fetch_list PATH [CURL_ARGUMENT]...
# Retries once if the request fails or the response is not a JSON array.
fetch_list() {
    local _
    for _ in 1 2; do
        if send_request GET "$@" --get --data "per_page=$page_size" &&
            jq -e 'type == "array"' "$state_directory/response.json" >/dev/null 2>&1; then
            return 0
        fi
    done
    return 1
}

# Prints the value at the jq path $1 in the saved pull request, or nothing.
get_pull_request_field() { jq -r "$1 // empty" "$state_directory/pull.json"; }

# Writes the run's pull request, or null, to pull.json.
identify_pull_request() {
    jq .pull_request "$GITHUB_EVENT_PATH" >"$state_directory/pull.json"
    [ "$(get_event_field .workflow_run.event)" = pull_request ] || return 0
    # A workflow_run event omits a fork's pull request, and the triggering job's outputs may be
    # forged, so the pull request is looked up by its head commit.
    local head
    head="$(get_event_field .workflow_run.head_repository.owner.login):$(get_event_field .workflow_run.head_branch)"
    if fetch_list pulls --data state=open --data-urlencode "head=$head"; then
        jq --arg commit "$(get_event_field .workflow_run.head_sha)" \
            'map(select(.head.sha == $commit)) | if length == 1 then first else null end' \
            "$state_directory/response.json" >"$state_directory/pull.json"
    else
        print_warning "The pull requests could not be listed (HTTP $http_status)."
    fi
}

# Sets $comment_id to the id of this action's comment on pull request $1, if there is one.
find_existing_comment() {
    local pull_number=$1 marker page=1
    marker=$(jq -r '.body | split("\n") | first' "$state_directory/comment.json")
    while fetch_list "issues/$pull_number/comments" --data "page=$page"; do
        comment_id=$(jq -r --arg author "$comment_author" --arg marker "$marker" \
            'map(select(.user.login == $author and (.body // "" | startswith($marker)))) | first.id // empty' \
            "$state_directory/response.json")
        [ -z "$comment_id" ] || return 0
        [ "$(jq length "$state_directory/response.json")" -ge "$page_size" ] || return 0
        page=$((page + 1))
    done
    print_warning "The comments could not be listed (HTTP $http_status), so the new comment may be a duplicate."
}

# Usage: send_comment METHOD PATH
send_comment() {
    jq '{body}' "$state_directory/comment.json" >"$state_directory/request.json"
    send_request "$@" --header 'Content-Type: application/json' --data-binary "@$state_directory/request.json"
}

# Updates this action's comment on pull request $1, or creates it.
publish_comment() {
    local pull_number=$1 comment_id=
    find_existing_comment "$pull_number"
    if [ -n "$comment_id" ]; then
        send_comment PATCH "issues/comments/$comment_id" && return
    fi
    # A 404 means that the comment was deleted between the listing and the update.
    if [ -z "$comment_id" ] || [ "$http_status" = 404 ]; then
        send_comment POST "issues/$pull_number/comments" && return
    fi
    if [ "$http_status" = 403 ]; then
        print_warning "The token may not comment (HTTP 403): it lacks the permission pull-requests: write, which a fork's token never has. See the job summary for the report."
    else
        print_warning "The comment was not written (HTTP $http_status). See the job summary for the report."
    fi
}
