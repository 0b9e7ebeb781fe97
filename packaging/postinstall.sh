#!/bin/sh
# An upgrade restarts a runner that is up. An install starts none: many want only the command.
set -eu

[ -d /var/lib/ravi ] || install -d -m 0700 -o ravi -g ravi /var/lib/ravi

if [ -d /run/systemd/system ]; then
  systemctl daemon-reload
  systemctl try-restart ravi.service
fi
