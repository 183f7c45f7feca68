#!/usr/bin/env bash
# Puts each agent host's published types, schemas or validators in .hosts_cache/, for the contract tests.
# No host is started. The versions are those that docs/hooks.md names.
set -euo pipefail

cache=.hosts_cache
stamp=$(cksum <"$0")
[[ $(cat "$cache/stamp" 2>/dev/null) == "$stamp" ]] && exit 0
command -v npm >/dev/null || { echo "npm is missing, so the hosts' contract tests will skip" >&2; exit 0; }
rm -rf "$cache"
mkdir "$cache"
cd "$cache"

unpack() { # folder, package, patterns
    local archive
    archive=$(npm pack --silent "$2")
    mkdir "$1"
    tar -xzf "$archive" -C "$1" --strip-components=1 --wildcards "${@:3}"
    rm "$archive"
}
unpack claude @anthropic-ai/claude-agent-sdk@0.3.358 '*/sdk.d.ts' '*/sdk-tools.d.ts'
unpack gemini @google/gemini-cli-core@0.61.0 '*/dist/src/hooks/types.d.ts'
unpack copilot @github/copilot-sdk@1.0.15 '*/dist/types.d.ts'
unpack cursor @cursor/sdk@1.5.3 '*/dist/esm/931.js'
unpack codex @openai/codex@0.177.3-linux-x64 '*/bin/codex'
npm install --silent --ignore-scripts --no-audit --no-fund --no-package-lock --prefix . typescript@7.1.2

python3 - <<'PYTHON'
import json, mmap, re
from pathlib import Path

# Codex carries its JSON schemas inside its program.
with next(Path("codex").rglob("bin/codex")).open("rb") as file:
    program = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    for title in re.finditer(rb'"title": "((?:pre|post)-tool-use\.command\.\w+)"', program):
        start = program.rfind(b'{\n  "$schema"', 0, title.start())
        schema, _ = json.JSONDecoder().raw_decode(program[start : title.end() + 200].decode(errors="replace"))
        Path("codex", title[1].decode() + ".json").write_text(json.dumps(schema))

# Cursor publishes no types for hooks, but its bundle holds the functions that validate replies and settings.
bundle = Path("cursor/dist/esm/931.js").read_text()
parts = [bundle[bundle.index(start) : bundle.index(end)] for start, end in [("const yv={", ",Av={Pre"), ("const Xj=", ",rU=(e,")]]
Path("cursor/validators.cjs").write_text(";\n".join([*parts, "module.exports = {reply: tU, settings: Pv}"]))
PYTHON
rm -r codex/vendor cursor/dist
echo "$stamp" >stamp
