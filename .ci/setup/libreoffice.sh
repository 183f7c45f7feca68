#!/usr/bin/env bash
# The document tests convert their files with LibreOffice.
set -euo pipefail
command -v soffice >/dev/null && exit 0
apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    libreoffice-writer-nogui libreoffice-calc-nogui libreoffice-impress-nogui fonts-dejavu-core >/dev/null
