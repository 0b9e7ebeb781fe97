#!/bin/sh
# Prints a line of JSON for each file under a folder: its path there, and its checksum.
# Hidden files, and names with control characters, are left out.
set -eu
cd
cd "$1"

sums=$(find . -name '.?*' -prune -o -name '*[[:cntrl:]]*' -prune -o -type f -exec cksum {} +)
printf '%s\n' "$sums" | sed -n 's/["\\]/\\&/g; s|^\([0-9]*\) \([0-9]*\) \./\(.*\)|{"checksum": "\1-\2", "path": "\3"}|p'
