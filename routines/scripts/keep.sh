#!/bin/sh
# Copies a file of the folder to kept/PATH/CHECKSUM in the routine's working directory.
set -eu
folder=$(cd && cd "$1" && pwd)

mkdir -p "kept/$2"
cp -f "$folder/$2" "kept/$2/$3"
