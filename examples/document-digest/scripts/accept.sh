#!/bin/sh
# Makes the copy that compare.sh took the edition to compare with next time.
# Safe to run again after being stopped at any point.
set -eu

if [ -d current ]; then
	rm -rf accepted
	mv current accepted
fi
