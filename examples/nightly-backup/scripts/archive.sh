#!/bin/sh
# Usage: archive.sh SOURCE DESTINATION DATE
# Writes DESTINATION/backup-DATE.tar.gz, whole or not at all, and prints its path.
set -eu
umask 077

archive="$2/backup-$3.tar.gz"

if [ ! -d "$1" ] || [ -z "$(ls -A "$1")" ]; then
	echo "$1 is missing or empty" >&2
	exit 1
fi

trap 'rm -f "$archive.partial"' EXIT
trap 'exit 1' INT TERM

tar -czf "$archive.partial" -C "$1" .
tar -tzf "$archive.partial" >/dev/null
mv "$archive.partial" "$archive"
echo "$archive"
