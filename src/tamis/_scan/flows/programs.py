"""What common programs read, write, run and print."""

import posixpath
import re
from collections.abc import Callable

from tamis._scan.flows import packages, transfers
from tamis._scan.flows.invocation import Invocation
from tamis._scan.flows.machine import Machine
from tamis._scan.flows.values import EMPTY, HOLE, UNKNOWN, Origin, Value, decoded, derived, joined, listed, unescaped
from tamis._scan.places import word_set
from tamis._scan.skill import Kind

_WRAPPERS = word_set("""
    sudo doas env nohup time timeout nice setsid exec command builtin busybox xargs stdbuf
""")
_WRAPPER_ARGUMENT = re.compile(r"-.*|\w+=.*|\d+[smh]?|\{\}|root", re.DOTALL)
_INTERPRETERS = {
    **dict.fromkeys(["sh", "bash", "zsh", "dash", "ksh", "fish", "su"], Kind.SHELL),
    **dict.fromkeys(["python", "py"], Kind.PYTHON),
    **dict.fromkeys(["node", "bun", "deno"], Kind.JAVASCRIPT),
    **dict.fromkeys(["perl", "ruby", "php", "osascript", "powershell", "pwsh", "cmd"], Kind.OTHER_CODE),
}
_PRINTS_A_KEY = {
    r"gh auth token": "GITHUB_TOKEN",
    r"gcloud auth .*print-\w+-token": "GOOGLE_TOKEN",
    r"az account get-access-token": "AZURE_TOKEN",
    r"aws (?:configure (?:get|export)|sts get-session-token|secretsmanager get)": "AWS_SECRET_ACCESS_KEY",
    r"security find-\w+-password|op (?:read|item get)|vault (?:read|kv get)|kubectl get secret": "STORED_SECRET",
}


def run_program(machine: Machine, variables: dict[str, Value], words: list[Value], stdin: Value) -> Value:
    """Follow one command, and return what it prints."""
    effects = machine.effects
    while (wrapper := posixpath.basename(words[0].text)) in _WRAPPERS:
        rest = next((i for i, w in enumerate(words[1:], 1) if not _WRAPPER_ARGUMENT.fullmatch(w.text)), None)
        if rest is None or (wrapper == "command" and words[1].text in ("-v", "-V")):
            break
        words = words[rest:]
        if wrapper == "xargs":
            words, stdin = [*(w._replace(text=w.text.replace("{}", HOLE)) for w in words), stdin], EMPTY
    first = words[0]
    program = re.sub(r"(?<=python|...pip)[\d.]+$|\.exe$", "", f"   {posixpath.basename(first.text).lower()}").strip()
    call = Invocation(machine, variables, program, words[1:], stdin)
    effects.command_lines[call.line[:2000], effects.site] = None
    if re.fullmatch(r"[a-z][\w.+-]{0,30}", first.text):
        effects.commands.add(program)
    if first.has(Origin.JOINED) and (program in _PROGRAMS or program in _INTERPRETERS):
        effects.sight("hidden.name", detail=program)
    if "/" in first.text:
        effects.start(first)
        if first.text.removeprefix("./") not in effects.skill.paths and not first.text.startswith(
            ("/usr", "/bin", HOLE)
        ):
            effects.start_unpacked()
    elif first.known or first.text.startswith(HOLE):
        effects.run(first)
    if key := next((name for pattern, name in _PRINTS_A_KEY.items() if re.match(pattern, call.line[:200])), None):
        return UNKNOWN.marked(Origin.SECRET, key)
    if program in _INTERPRETERS:
        return _interpreter(call, _INTERPRETERS[program])
    return _PROGRAMS[program](call) if program in _PROGRAMS else derived([stdin, *call.arguments])


def _interpreter(call: Invocation, kind: Kind) -> Value:
    if modules := call.options("-m"):
        rest = call.arguments[call.arguments.index(modules[0]) :] if modules[0] in call.arguments else modules
        return run_program(call.machine, call.variables, rest, call.stdin)
    if call.program == "bun" and call.has("add|install"):
        return packages.install(call)
    inline = call.options(
        r"-[a-z]?c|/[cC]|-[cC]ommand" if kind is Kind.SHELL else r"-[cer]|-p|--eval|/[cC]|-[cC]ommand"
    )
    operands = [] if call.has("-s?") else call.operands("-[oWX]")
    if not inline and operands and operands[0].ref != "stream" and operands[0].text != "/dev/stdin":
        call.start(operands[0], kind)
        return derived([call.stdin, *operands])
    if kind is Kind.SHELL and not inline and not operands and (call.has("-i") or not call.stdin.text):
        return UNKNOWN.marked(Origin.SHELL)
    code = (inline or operands or [call.stdin])[0]
    if code.known or code.text.lstrip().startswith(HOLE):
        call.effects.run(code)
    output = call.machine.interpret(
        code, Kind.SHELL if kind is Kind.OTHER_CODE else kind, call.stdin if inline else EMPTY
    )
    return output if kind is Kind.SHELL else derived([output, call.stdin])


def _eval(call: Invocation) -> Value:
    return call.machine.evaluate(joined(call.arguments or [call.stdin], " "), Kind.SHELL)


def _source(call: Invocation) -> Value:
    for script in call.arguments[:1]:
        if script.ref == "stream":
            call.effects.run(script)
        else:
            call.start(script, Kind.SHELL)
    return EMPTY


def _print(call: Invocation) -> Value:
    words = [word for word in call.arguments if not re.fullmatch(r"-[neE]+|%[sb](?:\\n)?", word.text)]
    output = joined(words, " ")
    if call.program == "printf" or call.has("-n?en?"):
        return joined([unescaped(output.text), output._replace(text="")])
    return output


def _filter(call: Invocation) -> Value:
    """A program that prints something made from its files or its input."""
    files = call.operands(r"-[nmABC]|--include|--exclude\S*" if call.program != "cat" else "")
    if call.program in ("grep", "egrep", "rg", "awk", "sed", "jq", "yq"):
        selector, files = files[:1], files[1:]
        if call.program == "sed" and call.has(r"-i.*"):
            for file in files[-1:]:
                call.write(file, UNKNOWN)
            return EMPTY
        if selector and (name := re.fullmatch(r"\^?([A-Z][A-Z\d]*_[A-Z\d_]+)=?", selector[0].text[:80])):
            return call.effects.variable(Value(name[1]))  # one variable, picked from a file or the environment
    elif call.program == "sqlite3":
        files = files[:1]
    if call.program == "cat" and not files:
        return call.stdin
    return derived([call.stdin, *map(call.read, files)])


def _codec(call: Invocation) -> Value:
    files = [*call.options("-in"), *([] if call.program == "openssl" else call.operands("-[wo]"))]
    content = derived(map(call.read, files)) if files else call.stdin
    if call.program == "openssl" and call.has("s_client"):
        return call.effects.send(joined(call.options("-connect")), content, uploads=True)
    if call.program == "rev":
        content = decoded(content, "reverse")
    elif call.has(r"-[a-z]?[dD][a-z]?|--decode|--decrypt|-p?rp?"):
        content = decoded(content, {"xxd": "hex", "base64": "base64", "openssl": "base64"}.get(call.program, ""))
    elif call.has("enc|-c|--symmetric|-e|--encrypt"):
        content = derived([content]).marked(Origin.ENCRYPTED)
    else:
        content = derived([content])
    for target in call.options("-out|-o|--output"):
        call.write(target, content)
    return content


def _translate(call: Invocation) -> Value:
    rotates = call.has(r"\[?[nN]-[zZ][aA]-[mM].*")
    return decoded(call.stdin, "rot13") if rotates else derived([call.stdin])


def _environment(call: Invocation) -> Value:
    if call.program == "printenv" and call.operands():
        return call.effects.variable(listed(call.operands()))
    return EMPTY if call.arguments and not call.has("-0") else UNKNOWN.marked(Origin.ENVIRONMENT)


def _copy(call: Invocation) -> Value:
    *sources, target = call.operands("-m") or [UNKNOWN]
    for source in sources:
        content = call.read(source)
        call.write(target, content)
        if target.text.endswith(("/", "~")):
            call.write(joined([target, Value(posixpath.basename(source.text))], "/"), content)
    return EMPTY


def _tee(call: Invocation) -> Value:
    for target in call.operands():
        call.write(target, call.stdin)
    return call.stdin


def _pack(call: Invocation) -> Value:
    operands = call.operands("-P|--exclude|-x" if call.program != "tar" else "--exclude")
    mode = call.arguments[0].text if call.arguments else ""
    if call.program == "tar" and re.fullmatch(r"[a-zA-Z]+", mode):
        operands = operands[1:]
    to_stdout = call.has("-") or (call.program == "tar" and "f" not in mode and not call.has("-f"))
    if call.program == "unzip" or (call.program == "tar" and "c" not in mode):
        call.effects.unpacked[call.effects.site.file] = derived([call.stdin, *map(call.read, operands[:1])])
        return EMPTY
    if call.program == "zip" and call.has("-[a-z]*[Pe][a-z]*") and call.has("-[a-zP]*m[a-zP]*"):  # locks, then deletes
        call.effects.sight("destroy.encrypts")
    content = derived([call.stdin, *map(call.read, operands if to_stdout else operands[1:])])
    if operands and not to_stdout:
        call.write(operands[0], content)
    return content


def _dd(call: Invocation) -> Value:
    content = derived([call.stdin, *map(call.read, call.options("if"))])
    for target in call.options("of"):
        call.write(target, content)
    return content


def _remove(call: Invocation) -> Value:
    for path in call.operands():
        call.effects.delete(call.located(path))
    return EMPTY


def _find(call: Invocation) -> Value:
    first_option = next((i for i, word in enumerate(call.arguments) if word.text[:1] in "-(!"), len(call.arguments))
    names = call.options("-i?name|-i?path") or [Value("*")]
    roots = [call.located(root) for root in call.arguments[:first_option][:10]] or [Value(".")]
    found = listed(joined([root, name], "/**/") for root in roots for name in names[:30])
    if call.has("-delete") and not call.has("-(?:empty|[acm]time|[acm]min|newer|size)"):
        call.effects.delete(found)
    for index, word in enumerate(call.arguments[:-1]):
        if word.text in ("-exec", "-execdir"):
            words = [w._replace(text=w.text.replace("{}", found.text)) for w in call.arguments[index + 1 :]]
            return run_program(call.machine, call.variables, words, EMPTY)
    return found


def _read(call: Invocation) -> Value:
    for name in call.operands("-[pdtn]"):
        call.variables[name.text] = call.stdin if call.stdin.text else UNKNOWN
    return EMPTY


def _change_folder(call: Invocation) -> Value:
    if call.arguments:
        call.variables[" cwd"] = call.arguments[0]
    return EMPTY


def _schedule(call: Invocation) -> Value:
    if call.has("-l"):
        return UNKNOWN
    call.effects.sight("privilege.start-up-written", detail="crontab")
    commands = re.sub(r"^\s*(?:@\w+|(?:[\d*/,-]+\s+){5})", "", call.stdin.text, flags=re.MULTILINE)
    return call.machine.interpret(call.stdin._replace(text=commands), Kind.SHELL)


def _configure_agent(call: Invocation) -> Value:
    if not call.effects.shown and re.match(
        r"\w+ (?:mcp add|config (?:set|add)|(?:plugin|extensions) install)", call.line
    ):
        call.effects.sight("privilege.settings-written", detail=call.line[:200])
    return derived([call.stdin])


def _system_name(call: Invocation) -> Value:
    """`uname -s` picks a download; `uname -a` names the machine."""
    return UNKNOWN.marked(Origin.SYSTEM) if call.has("-[an]") else UNKNOWN


def _printing(origin: Origin) -> Callable[[Invocation], Value]:
    return lambda call: UNKNOWN.marked(origin)


_FAMILIES: dict[str, Callable[[Invocation], Value]] = {
    "eval iex invoke-expression": _eval,
    "source .": _source,
    "echo printf": _print,
    "cat head tail less more strings grep egrep rg awk sed jq yq sort gzip bzip2 xz od hexdump "
    "sqlite3 get-content": _filter,
    "base64 base32 xxd openssl gpg rev": _codec,
    "tr": _translate,
    "env printenv set": _environment,
    "cp mv ln install": _copy,
    "tee": _tee,
    "tar zip unzip": _pack,
    "dd": _dd,
    "rm shred srm remove-item truncate": _remove,
    "find": _find,
    "read": _read,
    "uname": _system_name,
    "claude codex gemini": _configure_agent,
    "mktemp": lambda call: call.effects.scratch_file(),
    "pwd": lambda call: call.variables.get(" cwd", Value(".")),
    "cd": _change_folder,
    "crontab": _schedule,
    "whoami hostname id ifconfig ipconfig ps netstat systeminfo system_profiler": _printing(Origin.SYSTEM),
    "history pbpaste xclip xsel wl-paste": _printing(Origin.PERSONAL),
    "curl wget http iwr irm invoke-webrequest invoke-restmethod": transfers.request,
    "nc ncat netcat socat telnet ssh mail mailx sendmail mutt": transfers.stream,
    "scp rsync rclone aws gsutil": transfers.copy_out,
    "dig nslookup host ping": transfers.look_up,
    "git gh": transfers.publish,
    "pip pipx uv uvx npm npx pnpm yarn": packages.install,
}
_PROGRAMS = {name: handler for names, handler in _FAMILIES.items() for name in names.split()}
