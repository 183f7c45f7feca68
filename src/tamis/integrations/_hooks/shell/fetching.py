"""The commands that bring in text from elsewhere: from where, and into which files."""

import posixpath
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from tamis.integrations._hooks.shell.options import Options, inline_code
from tamis.integrations._hooks.shell.parse import UNKNOWN, Command

_URL = re.compile(r"https?://[^\s'\"<>)]+", re.IGNORECASE)
_BARE_HOST = re.compile(r"(?:[\w-]+\.)+[a-z]{2,}(?::\d+)?(?:[/?].*)?", re.IGNORECASE)
_NETWORK_CODE = re.compile(
    r"\b(?:urlopen|urlretrieve|(?:requests|httpx|aiohttp|axios|https?)\.\w|fetch ?\(|Net::HTTP|LWP)"
)
# Each web client, with its options that name an output file, an output folder, and any other value.
_CLIENTS = {
    "curl": ("-o --output", "--output-dir", "-A -b -c -d -D -e -F -H -m -T -u -w -x -X --data --header --proxy"),
    "wget": ("-O --output-document", "-P --directory-prefix", "-o -a -e -i -t -T -U --header"),
    "aria2c": ("-o --out", "-d --dir", ""),
    **dict.fromkeys(("http", "https", "httpie", "xh", "xhs", "curlie"), ("-o --output", "", "-a")),
    **dict.fromkeys(("lynx", "w3m", "links", "elinks", "wget2", "yt-dlp"), ("", "", "")),
    **dict.fromkeys(("iwr", "irm", "invoke-webrequest", "invoke-restmethod"), ("-OutFile -outfile", "", "")),
}
_ALWAYS = {
    "gh",
    "glab",
    "hub",
    "jira",
    "nc",
    "ncat",
    "netcat",
    "telnet",
    "ftp",
    "socat",
    "websocat",
    "grpcurl",
    "whois",
}
_SUBCOMMANDS = {
    "git": {"clone", "fetch", "pull", "ls-remote", "submodule"},
    "svn": {"checkout", "co", "export", "cat"},
    "hg": {"clone", "pull"},
    "pip": {"download", "index"},
    "cargo": {"search", "info"},
    **{manager: {"view", "info", "show", "search"} for manager in ("npm", "pnpm", "yarn")},
}
_CLONING = ("clone", "checkout", "co", "export")
_GIT_VALUES = "-C -c -b --branch --depth -o --origin --filter --reference -j --jobs --shallow-since --config"


@dataclass(slots=True)
class Fetch:
    sources: list[str] = field(default_factory=list)
    saved: list[str] = field(default_factory=list)


def fetch_of(command: Command) -> Fetch | None:
    program = command.program
    if program in _CLIENTS:
        return _web_client(command)
    if program == "gh":
        return _github(command)
    if program in ("degit", "tiged", "giget"):
        return Fetch(saved=Options(command.arguments).operands[1:2])
    if program in _SUBCOMMANDS:
        options = Options(command.arguments, _GIT_VALUES)
        action, *rest = options.operands or [""]
        if action not in _SUBCOMMANDS[program]:
            return None
        saved = [posixpath.join(options.value("-C") or "", _clone_folder(rest))] if action in _CLONING and rest else []
        return Fetch(_urls(rest), saved)
    if _NETWORK_CODE.search(code := inline_code(command)):
        return Fetch(_urls(_URL.findall(code)))
    # Any other program that is handed an address, such as a script, is taken to fetch it.
    handed = [] if program in ("echo", "printf", "grep", "rg", "sed") else _urls(command.arguments)
    return Fetch(handed) if handed or program in _ALWAYS else None


def _urls(words: list[str]) -> list[str]:
    return [word for word in words if re.match(r"https?://", word, re.IGNORECASE) and UNKNOWN not in word]


def _web_client(command: Command) -> Fetch:
    file_options, folder_options, others = _CLIENTS[command.program]
    options = Options(command.arguments, f"{file_options} {folder_options} {others}")
    urls = _urls(options.operands) or [f"http://{word}" for word in options.operands if _BARE_HOST.fullmatch(word)]
    names = options.values(file_options)
    by_itself = command.program in ("wget", "aria2c") and not names
    if by_itself or (command.program == "curl" and options.has("-O --remote-name --remote-name-all")):
        names += [_remote_name(url, whole_site=options.has("-r --recursive -m --mirror")) for url in urls]
    folder = options.value(folder_options) or ""
    return Fetch(urls, [posixpath.join(folder, name) for name in names if name != "-" and not name.startswith("/dev/")])


def _remote_name(url: str, *, whole_site: bool) -> str:
    try:
        parts = urlsplit(url)
    except ValueError:
        return UNKNOWN
    return parts.netloc if whole_site else posixpath.basename(parts.path) or "index.html"


def _clone_folder(operands: list[str]) -> str:
    return operands[1] if len(operands) > 1 else re.split(r"[/:]", operands[0].rstrip("/"))[-1].removesuffix(".git")


def _github(command: Command) -> Fetch:
    options = Options(command.arguments, "-R --repo -D --dir -O --output -p --pattern -q --jq --json -X -H -f -F -b -t")
    noun, verb, *rest = [*options.operands, "", ""]
    rest = [word for word in rest if word]
    saved = options.values("-D --dir -O --output") if verb == "download" else []
    if verb == "clone" and rest:
        saved = [_clone_folder(rest)]
    repository = options.value("-R --repo")
    if noun == "api" and verb.lstrip("/").startswith("repos/"):
        page = verb.lstrip("/").removeprefix("repos/")
    elif noun == "repo" and rest and "/" in rest[0]:
        page = rest[0]
    elif repository and noun in ("issue", "pr") and rest and rest[0].isdigit():
        page = f"{repository}/{'issues' if noun == 'issue' else 'pull'}/{rest[0]}"
    else:
        page = repository or ""
    known = [f"https://github.com/{page}"] if page and "{" not in page else []
    return Fetch(_urls(options.operands) or _urls(known), [name for name in saved if name != "-"])
