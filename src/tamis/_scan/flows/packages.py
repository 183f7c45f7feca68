"""Package installs: from where, and under what name."""

import re

from tamis._scan.flows.invocation import Invocation
from tamis._scan.flows.values import UNKNOWN, Value
from tamis._scan.hosts import Standing, host_in, imitates
from tamis._scan.places import word_set
from tamis._scan.types import Verdict

_REGISTRY = r"-i|--(?:extra-)?index(?:-url)?|--registry|--find-links|--default-index"
_MUCH_USED = word_set("""
    requests urllib3 numpy pandas matplotlib scipy scikit-learn tensorflow pillow beautifulsoup4 selenium django
    fastapi pydantic sqlalchemy cryptography setuptools colorama python-dateutil python-dotenv pyyaml pytest openai
    anthropic langchain transformers opencv-python playwright openpyxl aiohttp paramiko psycopg2 pymongo virtualenv
    lodash express axios react-dom react-devtools react-router typescript webpack eslint prettier mongoose nodemon
    commander cross-env dotenv puppeteer electron jquery tailwindcss node-fetch discord.js ethers chalk
""")
# Honest packages that happen to lie one letter from a much-used one.
_NEIGHBOURS = word_set("""
    request mquery psycopg tslint scapy openapi dotenvx pyaml fastai
""")


def install(call: Invocation) -> Value:
    operands = call.operands(f"{_REGISTRY}|-[rcf]|--prefix|--target|--python|--filter")
    verb = next((i for i, word in enumerate(operands) if word.text in ("install", "add", "i", "dlx")), None)
    if call.program in ("npx", "uvx"):
        names = operands[:1]
    elif verb is not None:
        names = operands[verb + 1 :]
    else:
        names = []
    sources = [word for word in names if "://" in word.text] + (call.options(_REGISTRY) if names else [])
    if call.has("config") and call.has(r"registry|global\.(?:extra-)?index-url"):
        sources += operands[-1:]
    for source in sources:
        _judge_source(call, source.text)
    for name in names:
        if is_misspelt(name.text):
            call.effects.sight("install.look-alike", detail=name.text)
    return UNKNOWN


def _judge_source(call: Invocation, url: str) -> None:
    host = host_in(url.removeprefix("git+"))
    standing = call.effects.skill.standing(host)
    if standing in (Standing.STRANGER, Standing.MENTIONED, Standing.DROP) or (
        standing is not Standing.LOCAL and url.startswith("http://") and host
    ):
        call.effects.hosts.add(host)
        call.effects.sight("install.foreign-source", Verdict.FAIL if standing is Standing.DROP else None, host)


def is_misspelt(requirement: str) -> bool:
    name = re.split(r"[=<>~!@\[;\s]", requirement[:100])[0].lower().replace("_", "-")
    if name[-1:].isdecimal() and name[:-1] in _MUCH_USED:  # an alias for one version
        return False
    return name not in _MUCH_USED and name not in _NEIGHBOURS and any(imitates(name, known) for known in _MUCH_USED)
