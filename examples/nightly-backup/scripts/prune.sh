#!/bin/sh
# Usage: prune.sh DESTINATION KEEP
# Removes all but the newest KEEP archives, and touches no other file.
set -eu

keep=$2
if ! [ "$keep" -ge 1 ]; then
	echo "keep must be a whole number, 1 or more" >&2
	exit 1
fi

# The dates sort the oldest first.
set -- "$1"/backup-[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9].tar.gz
while [ $# -gt "$keep" ]; do
	rm -- "$1"
	shift
done
