#!/usr/bin/env bash
# Plays a drill with a copy of rankdrill, in the terminal and then in the room. It needs only bash
# and coreutils, so that it can run in a bare root.
# Usage: try-copy.sh RANKDRILL CLUSTER [FLAG...]    CLUSTER is what `auto` or the flags should pick.
set -euo pipefail
rankdrill=$1 cluster=$2
shift 2

fail() {
  printf '%s: %s\n' "$rankdrill" "$*" >&2
  exit 1
}

# Usage: expect WHAT TEXT PART
expect() { [[ $2 == *"$3"* ]] || fail "$1 lacks '$3': ${2:0:4000}"; }

played=$(printf '%s\n' diagnose wrong-master-port node1 'rank 2.*last message' \
  "Export rank 0's MASTER_PORT on every node" |
  "$rankdrill" drill wrong-master-port --seed 1 "$@" 2>&1) || fail "the drill failed: $played"
expect "the drill" "$played" "in $cluster nodes"
expect "the drill" "$played" "Score: 100/100"

exec {links}< <(exec "$rankdrill" serve --port 0 --workload built-in "$@" 2> >(grep '^rankdrill:' >&2))
server=$!
trap 'kill "$server" 2>/dev/null' EXIT
read -r -t 60 -u "$links" link || fail "the room printed no link"
[[ $link =~ ^http://127\.0\.0\.1:([0-9]+)/#key=(.+)$ ]] || fail "the room's link is $link"
port=${BASH_REMATCH[1]} token=${BASH_REMATCH[2]}

# Usage: request METHOD PATH [BODY]    Prints a response whose status is 200.
request() {
  local body=${3:-} response
  exec 3<>"/dev/tcp/127.0.0.1/$port"
  printf '%s\r\n' "$1 $2 HTTP/1.1" "Host: 127.0.0.1:$port" "Authorization: Bearer $token" \
    "Content-Type: application/json" "Content-Length: ${#body}" "Connection: close" "" >&3
  printf %s "$body" >&3
  response=$(timeout 60 cat <&3)
  [[ $response == "HTTP/1.1 200 "* ]] || fail "$1 $2: $response"
  printf %s "$response"
}

# Usage: field NAME JSON
field() { [[ $2 =~ \"$1\":\"?([^\",]+) ]] && echo "${BASH_REMATCH[1]}"; }

expect "the page" "$(request GET /)" "/page/main.js"
expect "the page's script" "$(request GET /page/main.js)" "import "
expect "Chart.js" "$(request GET /chart.js)" "Chart"

token=$(field token "$(request POST /api/solo '{"drills":["wrong-master-port"],"seed":1}')")
seat=$(request GET /api/seat)
deadline=$((SECONDS + 120))
until [[ $seat =~ \"state\":\"(done|spoiled)\" ]] || ((SECONDS > deadline)); do
  seat=$(request GET "/api/seat?after=$(field tag "$seat")")
done
expect "the room's job" "$seat" '"state":"done"'
expect "the room's logs" "$(request GET '/api/incidents/0/runs/0/lines?from=0')" "NCCL WARN"

trap - EXIT
kill "$server"
wait "$server" || fail "the room ended with status $?"
