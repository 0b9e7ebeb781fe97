#!/bin/sh
# Prints one line of JSON for each path: how full its disk is.
set -eu

for path in "$@"; do
  report=$(df -P "$path")
  percent=$(printf '%s\n' "$report" | sed -n '2s/.* \([0-9]*\)% .*/\1/p')
  printf '{"path": "%s", "percent": %d}\n' "$path" "$percent"
done
