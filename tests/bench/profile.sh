#!/usr/bin/env bash
# profile.sh TOOL INPUT TRACE [MEGABYTES]: repeats the events of a PyTorch trace, or the rows of
# nsys's CSV, up to 1 GB, and times reading it beside Python's json or csv module.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

if [[ $3 == *.csv ]]; then
    grep '^[0-9]' "$3" >"$scratch/events"
    first=$(grep -m 1 ',Name' "$3") last=
    peer='import csv, sys; sum(1 for row in csv.reader(open(sys.argv[1])))'
else
    gzip -cdf "$3" | jq -c '.traceEvents[]' | sed 's/$/,/' >"$scratch/events"
    first='{"traceEvents": [' last='{}]}'
    peer='import json, sys; json.load(open(sys.argv[1]))'
fi
{
    echo "$first"
    yes "$scratch/events" | head -n $((${4:-1000} * 1000000 / $(wc -c <"$scratch/events") + 1)) | xargs cat || true
    echo "$last"
} >"$scratch/profile"

measure() {
    command time -f "$1: %U s user, %S s system, %M KB" "${@:2}" >/dev/null
}
measure spillway "$1" report "$2" --profile "$scratch/profile"
measure python python3 -c "$peer" "$scratch/profile"
