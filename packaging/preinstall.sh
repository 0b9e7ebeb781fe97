#!/bin/sh
# The user comes before the files, since its group owns /etc/ravi/secrets.
set -eu

getent group ravi >/dev/null || groupadd --system ravi
getent passwd ravi >/dev/null ||
  useradd --system --gid ravi --home-dir /var/lib/ravi --no-create-home --shell /usr/sbin/nologin ravi
