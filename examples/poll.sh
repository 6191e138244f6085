#!/bin/sh
# Submits a job, polls it, and prints its result as JSON. It needs only curl.
#   poll.sh tsp cities.tsp
#   poll.sh aggregation seeds.csv 'k_plus=5e4&t_end=3600'
set -eu
problem=${1:?usage: poll.sh PROBLEM FILE [QUERY]} file=${2:?} query=${3:-}
url=${WARPMILL_URL:-http://localhost:8080}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# In a file, because other users can read a command's arguments.
printf 'Authorization: Bearer %s\n' "${WARPMILL_TOKEN:-}" >"$work/token"

# Sets $status. Tries again while the server is absent or busy, for about five minutes.
call() {
    for _ in $(seq 300); do
        : >"$work/headers"
        status=$(curl --silent --show-error --max-time 600 --header "@$work/token" --dump-header "$work/headers" \
            --output "$work/body" --write-out '%{http_code}' "$@") || status=000
        case $status in
        000 | 429 | 502 | 503 | 504) ;;
        *) return ;;
        esac
        seconds=$(sed -n 's/^[Rr]etry-[Aa]fter: *\([0-9][0-9]*\).*/\1/p' "$work/headers")
        sleep "${seconds:-1}"
    done
}

require() {
    [ "$status" = "$1" ] && return
    echo "HTTP status $status" >&2
    cat "$work/body" >&2
    exit 1
}

# Under one key, a submission that is sent twice makes one job.
cat -- "$file" >"$work/input"
key=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
call "${url%/}/v1/run/$problem?wait=0&$query" --header "Idempotency-Key: $key" --data-binary "@$work/input"
require 202
id=$(sed -n 's|^[Ll]ocation:.*/\([A-Za-z0-9_-]*\).*|\1|p' "$work/headers")

# The server holds each poll until the job ends or the wait does; 409 means that it is not ready.
while call "${url%/}/v1/jobs/$id/result?wait=25" && [ "$status" = 409 ]; do sleep 1; done
require 200

# The header has the warnings' codes, and the job itself has a sentence for each.
codes=$(sed -n 's/^[Ww]arpmill-[Ww]arnings: *\([a-z_, ]*\).*/\1/p' "$work/headers")
[ -z "$codes" ] || echo "warning: $codes; see ${url%/}/v1/jobs/$id" >&2
cat "$work/body"
