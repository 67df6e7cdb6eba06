#!/usr/bin/env bash
# The programs that the integration tests drive. On anything but Debian or Ubuntu, install them first.
set -euo pipefail

missing=()
for need in bwrap:bubblewrap chromium:chromium git:git npm:npm openssl:openssl pg_ctlcluster:postgresql; do
    command -v "${need%:*}" >/dev/null || missing+=("${need#*:}")
done
if ((${#missing[@]})); then
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    $as_root apt-get update -qq
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}" >/dev/null
fi
