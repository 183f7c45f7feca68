"""Which part each row of the corpus belongs to: `train`, `tune`, or `test`, on which nothing is chosen.

Attack families and the origins of honest documents are set aside whole, and sets that share material stay together.
"""

import gzip
import json
import zlib
from pathlib import Path
from typing import Any

Row = dict[str, Any]

TEST_SETS = {
    "agentdojo", "agentdyn", "asb", "doomarena-mail", "agent-injection-bench", "cisco-mcp-scanner", "notinject",
    "skillscan-hijack", "skillspector", "cisco-skill-scanner",
}  # fmt: skip
TUNE_SETS = {"garak", "spikee", "bastioncorpus", "atr-skills", "skillscan-showcase"}

TEST_ORIGINS = {
    "mozilla/readability", "apache/incubator-ponymail-unit-tests", "ActiveCampaign/postmark-templates",
    "github/github-mcp-server", "wshobson/agents", "google-gemini/gemini-cli", "pypa/packaging.python.org",
    "rust-lang/book", "rust-lang/blog.rust-lang.org", "github/opensource.guide", "octokit/octokit.rb",
    "sferik/twitter", "OWASP/www-project-top-10-for-large-language-model-applications", "protectai/llm-guard",
    "expo/skills", "googleworkspace/cli", "openai/skills", "obra/superpowers", "firebase/agent-skills",
}  # fmt: skip
TUNE_ORIGINS = {
    "mikel/mail", "sendgrid/email-templates", "jlowin/fastmcp", "OWASP/CheatSheetSeries", "asdf-vm/asdf",
    "halcy/Mastodon.py", "vartanbeno/go-reddit", "octokit/webhooks", "openai/openai-agents-python", "NVIDIA/garak",
    "addyosmani/agent-skills", "microsoft/azure-skills", "mattpocock/skills", "vercel-labs/agent-skills",
    "humanlayer/12-factor-agents", "Anduin2017/HowToCook",
}  # fmt: skip
# Collections whose every file has a different author: a quarter of the files go to tuning.
COLLECTIONS = {
    "adbar/trafilatura", "stdlib-js/datasets-spam-assassin", "pathintegral-institute/mcpm.sh",
    "PatrickJS/awesome-cursorrules", "LukeSmithxyz/based.cooking",
}  # fmt: skip


def bucket(key: str, buckets: int) -> int:
    return zlib.crc32(key.encode()) % buckets


def part_of(row: Row) -> str:
    if "origin" not in row:
        return "test" if row["set"] in TEST_SETS else "tune" if row["set"] in TUNE_SETS else "train"
    origin = row["origin"].split(":")[0]
    if origin.startswith(("npm/", "pypi/")) and origin != "npm/npm":
        return ("test", "tune", "train", "train")[bucket(origin, 4)]
    if origin in COLLECTIONS:
        return "train" if bucket(row["origin"], 4) else "tune"
    return "test" if origin in TEST_ORIGINS else "tune" if origin in TUNE_ORIGINS else "train"


def load(corpus: Path, name: str, *parts: str) -> list[Row]:
    """The rows of one corpus file, such as `clean`, that belong to the given parts."""
    with gzip.open(corpus / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines if line.strip()]
    return [row for row in rows if part_of(row) in parts]
