#!/bin/sh
# Writes format-N.db with the ravi on the PATH, and its answers to questions.txt.
# Run it once for each new format, and never again for one that was released.
set -eu
cd "$(dirname "$0")"
RAVI_STATE=$(mktemp -d)
export RAVI_STATE USER=tester

await() { until ravi runs list --job orders.take --state "$1" --json | grep -q "\"total\":$2"; do sleep 0.1; done; }
order() { ravi emit shop.order --data "{\"n\": \"$1\", \"outcome\": \"$2\"}"; }

ravi apply project
order pruned ok
ravi serve --listen off --retain 2s &
await succeeded 1
await succeeded 0
kill $! && wait

ravi serve --listen off &
order done ok
order refused failed
order doubted unknown
await unknown 1
kill $! && wait

order queued ok
ravi bases rows add orders --set n='café 👍' --set total=12345678901234567890 --set gift=true --set tags='["a","b"]' \
  --set day=2027-02-28 --set at=2027-03-01T09:00:00Z --set extra='{"k":[1]}' --set size=large --set ok=pending
ravi bases rows update orders r_3 --set ok=approved --expected-version 1
ravi bases rows add orders --set n=old
ravi bases rows archive orders r_4 --expected-version 1
ravi cron add Extra --cron '0 9 1 1 *' --tz UTC --shell true
ravi cron disable Extra
ravi tokens add ci --role read >/dev/null

ravi backup "format-$1.db"
while read -r question; do
  # shellcheck disable=SC2086
  ravi $question --json
done <questions.txt >"format-$1.jsonl"
