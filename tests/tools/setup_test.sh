#!/usr/bin/env bash
# tools/start on machines that this one is not, played by stand-ins for the system's commands.
set -euo pipefail
start=$(dirname "$0")/../../tools/start
stubs=$(mktemp -d)
trap 'rm -rf "$stubs"' EXIT

stub() {
  printf '#!/bin/sh\n%s\n' "$2" >"$stubs/$1"
  chmod +x "$stubs/$1"
}

# Usage: expect_refusal TEXT
expect_refusal() {
  local status=0
  PATH=$stubs:$PATH "$start" </dev/null >"$stubs/out" 2>"$stubs/err" || status=$?
  if [ "$status" != 3 ] || [ -s "$stubs/out" ] || ! grep -qF -- "$1" "$stubs/err"; then
    echo "expected exit 3, nothing on standard output and '$1'; got exit $status and:"
    cat "$stubs/out" "$stubs/err"
    exit 1
  fi
}

# Only one package is missing, and apt says what it was asked and fails.
stub dpkg-query 'case "$*" in *libmnl-dev) exit 1 ;; *) echo installed ;; esac'
stub apt-get 'echo "apt-get was asked to $*"; exit 100'
stub python3 'exit 0'
stub sudo 'exit 1'

stub id 'echo 1000'
expect_refusal "sudo sh -c 'apt-get update && apt-get install -y --no-remove --no-install-recommends libmnl-dev'"
if grep -F 'was asked' "$stubs/err"; then exit 1; fi

stub id 'echo 0'
expect_refusal 'installing libmnl-dev'
expect_refusal 'apt-get was asked to install -y --no-remove --no-install-recommends libmnl-dev'

stub uname 'case "$*" in -s) echo Darwin ;; *) echo arm64 ;; esac'
expect_refusal 'runs on x86-64 Linux, which takes in WSL2. This is arm64 Darwin.'
