#!/bin/sh
# Usage: candidates.sh FEED_URL
# Prints the stories of a JSON Feed as a list of rows.
set -eu

# Not a pipe: a feed that cannot be fetched must fail the step, not look empty.
curl --fail --silent --show-error --location --output feed.json --url "$1"
jq --exit-status --compact-output '[.items[] | select(.url) | {url, title: (.title // .url)}]' feed.json
