#!/bin/sh
# Usage: compare.sh FOLDER
# Copies the folder to ./current and prints how it differs from ./accepted.
set -eu

limit=200000

if [ ! -d "$1" ] || [ -z "$(ls -A "$1")" ]; then
	echo "$1 is missing or empty" >&2
	exit 1
fi

rm -rf current
cp -RL "$1/." current
chmod -R u+w current

if [ ! -d accepted ]; then
	echo "There is no earlier edition to compare with; this one becomes the first." >&2
	exit 0
fi

# diff exits 1 when there are differences, and 2 when it could not look.
diff -ruN accepted current >changes.diff || [ $? -eq 1 ]

head -c "$limit" changes.diff
if [ "$(wc -c <changes.diff)" -gt "$limit" ]; then
	printf '\nThe diff was cut here, after %s bytes. The documents that changed:\n' "$limit"
	diff -rqN accepted current || [ $? -eq 1 ]
fi
