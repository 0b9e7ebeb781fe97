#!/bin/sh
# The user, the state and the secrets stay.
set -eu

# For a removal, as opposed to an upgrade, dpkg says "remove" and rpm says 0.
case "$1" in
remove | 0)
  if [ -d /run/systemd/system ]; then
    systemctl disable --now ravi.service
  fi
  ;;
esac
