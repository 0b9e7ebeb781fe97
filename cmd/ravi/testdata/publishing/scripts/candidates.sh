#!/bin/sh
# Prints the stories from 1 to the number in $HOME/stories, as JSON Lines.
set -eu
count=$(cat "$HOME/stories")
n=1
while [ "$n" -le "$count" ]; do
	printf '{"url": "https://example.com/%s", "title": "Notícia %s"}\n' "$n" "$n"
	n=$((n + 1))
done
