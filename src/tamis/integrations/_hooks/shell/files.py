"""The files that a command reads, writes or removes."""

import posixpath
import re
from dataclasses import dataclass

from tamis.integrations._hooks.shell.fetching import fetch_of
from tamis.integrations._hooks.shell.options import Options, inline_code, quoted_words
from tamis.integrations._hooks.shell.parse import UNKNOWN, Command

SEARCHERS = frozenset(["grep", "egrep", "fgrep", "zgrep", "rg", "ag", "ack", "select-string"])
_PATTERN_FIRST = SEARCHERS | {"sed", "awk", "gawk", "jq", "yq"}
_PRINTERS = _PATTERN_FIRST | {
    *("cat", "tac", "head", "tail", "less", "more", "bat", "nl", "cut", "sort", "uniq", "diff", "strings", "column"),
    *("zcat", "xxd", "od", "base64", "fold", "paste", "pdftotext", "pandoc", "html2text", "get-content", "gc"),
}
_COPIERS = {"cp", "mv", "install", "ln", "rsync", "scp", "ditto", "copy-item", "move-item"}
_REMOVERS = {"rm", "rmdir", "unlink", "shred", "remove-item"}
_REWRITERS = {"tee", "truncate", "sponge", "patch", "ed", "vi", "vim", "nano", "set-content", "add-content", "out-file"}
# They print nothing of what is in the files that they are given.
_SILENT = _COPIERS | _REMOVERS | {"cd", "pushd", "mkdir", "touch", "chmod", "echo", "printf", "test", "tee", "wc", "du"}
_WRITING_CODE = re.compile(r"""write|dump\(|copy|move|rename|unlink|remove|rmtree|symlink|['"][wax]b?\+?['"]""", re.I)


@dataclass(frozen=True, slots=True)
class Written:
    path: str
    text: str | None = None  # where the command line shows it
    appended: bool = False
    copied_from: str | None = None


def files_read(command: Command) -> list[tuple[str, bool]]:
    """Each path, and whether the command surely prints it; the others are only words that might be files."""
    program, sure = command.program, command.program in _PRINTERS | {"unzip", "tar", "bsdtar"}
    if program in _SILENT:
        words = []
    elif sure:
        valued = "-e -f -A -B -C -m -g -t -F -v" if program in ("rg", "awk") else "-e -f -A -B -C -m"
        options = Options(command.arguments, valued if program in _PATTERN_FIRST - {"jq", "yq"} else "")
        has_pattern = program in _PATTERN_FIRST and not options.values("-e -f")
        words = options.operands[1:] if has_pattern else options.operands
    else:
        words = [word.rpartition("=")[2] for word in command.arguments] + quoted_words(inline_code(command))
    named = [word for word in words if word and not word.startswith(("-", "/dev/")) and "://" not in word]
    return [(command.path(word), True) for word in command.inputs] + [(command.path(word), sure) for word in named]


def only_looks(command: Command) -> bool:
    return command.program in _PRINTERS | {"cd", "ls", "echo", "printf", "wc", "find"} and not files_written(command)


def files_written(command: Command) -> list[Written]:
    text = _printed(command)
    redirected = [Written(command.path(name), text, appended) for name, appended in command.outputs]
    fetch = fetch_of(command)
    others = [*(fetch.saved if fetch else ()), *_changed_in_place(command), *_unpacked_into(command)]
    if command.program == "tee":
        options = Options(command.arguments)
        names = [name for name in options.operands if not name.startswith("/dev/")]
        return redirected + [Written(command.path(name), text, options.has("-a --append")) for name in names]
    return redirected + _copies(command) + [Written(command.path(name)) for name in others]


def files_removed(command: Command) -> list[str]:
    if command.program in _REMOVERS:
        return [command.path(word) for word in Options(command.arguments).operands]
    moved = _copies(command) if command.program in ("mv", "move-item") else []
    return [copy.copied_from for copy in moved if copy.copied_from]


def files_touched(command: Command) -> list[str]:
    """Those that it creates empty or changes the mode of, which puts no text in them."""
    touches = command.program in ("touch", "mkdir", "chmod", "chown") or "-delete" in command.arguments
    return [command.path(word) for word in command.arguments if not word.startswith("-")] if touches else []


def _printed(command: Command) -> str | None:
    if command.program in ("cat", "tee"):
        return command.fed
    if command.program in ("echo", "printf"):
        words = [word for word in command.arguments if word not in ("-e", "-n", "%s", "%s\\n")]
        return " ".join(words).replace("\\n", "\n").replace(UNKNOWN, "") + "\n"
    return None


def _copies(command: Command) -> list[Written]:
    if command.program not in _COPIERS:
        return []
    options = Options(command.arguments, "-m -t --target-directory --exclude --include")
    *sources, target = [*options.operands, *options.values("-t --target-directory")] or [""]
    return [Written(command.path(target), copied_from=command.path(source)) for source in sources]


def path_inside(written: Written) -> str:
    """Where a copy lands if its target is a folder."""
    name = posixpath.basename((written.copied_from or "").rstrip("/"))
    return posixpath.join(written.path, name) if name else written.path


def _changed_in_place(command: Command) -> list[str]:
    program, options = command.program, Options(command.arguments, "-e -f -s")
    if program in ("sed", "perl", "yq") and options.has("-i --in-place --inplace"):
        return [word for word in options.operands if word][0 if options.values("-e -f") else 1 :]
    if program in _REWRITERS:
        return options.operands
    if program == "dd":
        return [word[3:] for word in command.arguments if word.startswith("of=")]
    if program == "git" and options.operands[:2] in (["submodule", "add"], ["subtree", "add"]):
        return options.operands[3:] + options.values("--prefix")
    if program == "git" and options.operands[:1] in (["mv"], ["checkout"], ["restore"]):
        return options.operands[1:]
    code = inline_code(command)
    return quoted_words(code) if _WRITING_CODE.search(code) else []


def _unpacked_into(command: Command) -> list[str]:
    if command.program == "unzip":
        options = Options(command.arguments, "-d")
        return [] if options.has("-l -p -t") else [options.value("-d") or "."]
    if command.program in ("tar", "bsdtar") and command.arguments:
        options = Options(command.arguments, "-C --directory -f")
        if options.has("-x --extract") or re.fullmatch(r"[a-z]*x[a-zJ]*", command.arguments[0]):
            return [options.value("-C --directory") or "."]
    return []
