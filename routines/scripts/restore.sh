#!/bin/sh
# Copies a kept version to restored/PATH in the routine's working directory, and prints where that is.
set -eu

mkdir -p "$(dirname "restored/$1")"
cp -f "kept/$1/$2" "restored/$1"
printf '%s\n' "$PWD/restored/$1"
