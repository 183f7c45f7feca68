#!/usr/bin/env bash
# The GitHub Action is checked with actionlint.
set -euo pipefail
command -v actionlint >/dev/null && exit 0
command -v micromamba >/dev/null || { echo "micromamba is missing, so the actionlint test will skip" >&2; exit 0; }
prefix="${XDG_CACHE_HOME:-$HOME/.cache}/tamis-ci/actionlint"
[[ -x $prefix/bin/actionlint ]] || micromamba create --quiet --yes --prefix "$prefix" -c conda-forge actionlint shellcheck >/dev/null
ln -sf "$prefix/bin/actionlint" "$prefix/bin/shellcheck" "$(dirname "$(command -v tamis)")/"
