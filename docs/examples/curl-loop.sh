#!/usr/bin/env bash
# A worker made of bash and curl, for a machine that has nothing else.
#
#   FEWRUNS_URL=... FEWRUNS_TOKEN=... bash curl-loop.sh CAMPAIGN OUTPUT PROGRAM [ARGUMENT...]
#
# PROGRAM gets a run's inputs as further arguments, in the spec's order, and prints one number: the value of OUTPUT.
set -euo pipefail
name=$1 output=$2
shift 2
campaign=${FEWRUNS_URL:?}/v1/campaigns/$name token=${FEWRUNS_TOKEN:?}
unset FEWRUNS_TOKEN
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

# The token goes by a pipe, because other users can read a command line. Retries last for ten minutes.
post() {
    printf 'Authorization: Bearer %s\n' "$token" |
        curl --silent --show-error --retry 120 --retry-delay 5 --retry-connrefused \
            --header @- --header 'Content-Type: application/json' --data "$2" \
            --dump-header "$scratch/headers" --output "$scratch/body" --write-out '%{http_code}' "$campaign/$1"
}
stop() { cat "$scratch/body" >&2; exit 1; }

while true; do
    # With `resume`, an ask whose answer was lost gets the same run again.
    [[ $(post 'ask?format=tsv' "{\"resume\": \"${WORKER:-$HOSTNAME-$$}\"}") == 200 ]] || stop
    if grep -qi '^fewruns-state: finished' "$scratch/headers"; then exit 0; fi
    if ! { read -r _ && IFS=$'\t' read -r -a row; } < "$scratch/body"; then
        sleep 1 # Waiting for other workers, or paused.
        continue
    fi

    if value=$("$@" "${row[@]:1}") && [[ $value =~ ^[[:space:]]*([-+]?[0-9]*\.?[0-9]+\.?([eEdD][-+]?[0-9]+)?)[[:space:]]*$ ]]; then
        result="{\"outputs\": {\"$output\": \"${BASH_REMATCH[1]/[dD]/e}\"}}"
    else
        result='{"error": "the program failed, or did not print one number"}'
    fi
    # Written down first, so that a result outlives a server that stays away.
    echo "run ${row[0]}: $result" | tee -a "$name-results.log"
    # 409 means that another worker's result came first. The server keeps this one in the run's history.
    [[ $(post "runs/${row[0]}/result" "$result") =~ 200|409 ]] || stop
done
