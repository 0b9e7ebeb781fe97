#!/bin/sh
# Usage: check-version.sh BINARY TAG
# Go takes the version from git, and quietly stamps another when the tree is
# dirty or the tag is not one that the module can have.
set -eu

stamped=$(go version -m "$1" | awk '$1 == "mod" { print $3 }')
if [ "$stamped" != "$2" ]; then
  echo "$1 would call itself $stamped, not $2" >&2
  exit 1
fi
