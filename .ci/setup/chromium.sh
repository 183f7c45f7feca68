#!/usr/bin/env bash
# The review page is tested in a real browser.
set -euo pipefail
command -v chromium-headless-shell >/dev/null && exit 0
apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    chromium-headless-shell fonts-dejavu-core >/dev/null
