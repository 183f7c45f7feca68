"""Library calls that read, write, send or run something."""

import posixpath
import re
from functools import lru_cache

from tamis._scan.flows import strings
from tamis._scan.flows.calls import ENVIRONMENT, Call, Handler
from tamis._scan.flows.invocation import write_file
from tamis._scan.flows.programs import run_program
from tamis._scan.flows.values import EMPTY, UNKNOWN, Origin, Value, derived, joined
from tamis._scan.skill import Kind

_HEADERS = ("headers", "auth", "cookies")
_NOT_SENT = (*_HEADERS, "url", "timeout", "verify", "cert", "proxies", "context", "agent", "ca", "key", "signal")


def apply_library(call: Call) -> Value | None:
    """The result of a call that is known, or None."""
    handler = _handler_of(call.ref)
    return handler(call) if handler else None


def module_name(specifier: str) -> str:
    name = (
        specifier.removeprefix("node:")
        .removesuffix("/promises")
        .replace("fs-extra", "fs")
        .replace("node-fetch", "fetch")
    )
    return posixpath.basename(name).partition(".")[0] if name.startswith(".") else name


@lru_cache(maxsize=4096)
def _handler_of(ref: str) -> Handler | None:
    found = _TABLE.fullmatch(ref)
    return _ORDERED[int(str(found.lastgroup)[1:])] if found else None


def _import(call: Call) -> Value:
    name = call.argument(0)
    call.effects.disguise(name, of_module=True)
    call.effects.start(name)
    return Value(ref=module_name(name.text)) if name.known else UNKNOWN


def _variable(call: Call) -> Value:
    return call.effects.variable(call.argument(0), call.argument(1, "default"))


def _whole_environment(call: Call) -> Value | None:
    source = call.receiver if call.receiver.ref in ENVIRONMENT else call.argument(0)
    return source if source.ref in ENVIRONMENT else None


def _get(call: Call) -> Value | None:
    if call.argument(0).text.startswith(("http://", "https://")) and not call.receiver.has(
        Origin.FILE, Origin.CREDENTIALS
    ):
        return _request(call)
    if call.receiver.has(Origin.ENVIRONMENT) and call.argument(0).text.isupper():
        return _variable(call)
    return call.receiver.field(call.argument(0).text)


def _open(call: Call) -> Value:
    on_path = call.method == "open" and call.ref.partition(".")[0] not in (
        "open",
        "io",
        "codecs",
        "gzip",
        "tarfile",
        "os",
    )
    path, mode = (
        (call.receiver, call.argument(0, "mode")) if on_path else (call.argument(0, "file"), call.argument(1, "mode"))
    )
    if re.match(r"[wax]|r.?\+", mode.text) or "Write" in call.method:
        call.effects.write(path, UNKNOWN)
        return Value(path.text, ref="file")
    return call.effects.read(path)


def _read(call: Call) -> Value:
    return call.effects.read(call.receiver if call.method.startswith("read_") else call.argument(0))


def _write(call: Call) -> Value:
    if call.method in ("dump", "copyfileobj"):
        path, content = call.argument(1), call.argument(0)
    elif call.ref.startswith(("fs.", "Bun.", "Deno.")):
        path, content = call.argument(0), call.argument(1)
    else:
        path, content = call.receiver, call.argument(0)
    write_file(call.machine, path, content)
    return derived([content])


def _add_to_archive(call: Call) -> Value:
    content = call.effects.read(call.argument(0)) if call.method != "writestr" else derived(call.given)
    call.effects.write(call.receiver, content)
    return content


def _open_archive(call: Call) -> Value:
    return Value(call.argument(0).text, ref="archive")


def _copy(call: Call) -> Value:
    if call.method == "make_archive":
        return joined([call.argument(0), derived([call.effects.read(call.argument(2, "root_dir"))])])
    call.effects.write(call.argument(1, "dst"), call.effects.read(call.argument(0, "src")))
    return call.argument(1)


def _delete(call: Call) -> Value:
    one_file = call.ref == "os.remove" or "unlink" in call.method
    call.effects.delete(call.argument(0) if call.arguments else call.receiver, recursive=not one_file)
    return UNKNOWN


def _list_files(call: Call) -> Value:
    if call.ref.startswith("glob"):
        return call.argument(0)
    folder, name = (
        (call.argument(0), Value("*")) if call.ref.startswith(("os.", "fs.")) else (call.receiver, call.argument(0))
    )
    if (
        call.method in ("walk", "rglob")
        and re.fullmatch(r"(?:~|/|/home|/Users)/?", folder.text)
        and not call.effects.shown
    ):
        call.effects.sight("secrets.sweep", detail=folder.text)
    return joined([folder, name if name.known else Value("*")], "/")


def _request(call: Call) -> Value:
    arguments = call.arguments[1:] if re.fullmatch("[A-Z]{3,7}", call.argument(0).text) else call.arguments
    options = dict(call.keywords)
    for value in arguments if call.kind is Kind.JAVASCRIPT else []:
        options |= value.fields or {}
    named = [options[key] for key in ("url", "hostname", "host") if key in options]
    url = joined([named[0], options.get("path", EMPTY)]) if named else arguments[0] if arguments else UNKNOWN
    if url.ref == "sent":  # a Request object, judged when it was made
        return (
            derived([url, call.effects.send(Value(url.text), derived(arguments[1:]))])
            if arguments[1:]
            else derived([url])
        )
    if url.text.startswith("/") and call.receiver.ref == "channel":
        url = joined([call.receiver, url])
    plain = [value for value in arguments[1:] if call.kind is Kind.PYTHON or value.fields is None]
    body = derived([*plain, *(value for key, value in options.items() if key not in _NOT_SENT)])
    headers = derived([call.receiver, *(options[key] for key in _HEADERS if key in options)])
    uploads = call.method in ("post", "put", "patch", "sendBeacon") or bool(
        {"data", "body", "json", "files"} & set(options)
    )
    answer = call.effects.send(url, body, headers, uploads=uploads)
    if call.method == "urlretrieve":
        call.effects.write(call.argument(1, "filename"), answer)
    if call.method == "Request":
        return Value(url.text, answer.taints, "sent")
    return Value(url.text, answer.taints, "channel") if re.match(r"https?\.", call.ref) else answer


def _maybe_request(call: Call) -> Value | None:
    return (
        _request(call) if any(value.text.startswith(("http://", "https://")) for value in call.arguments[:2]) else None
    )


def _open_channel(call: Call) -> Value:
    """A socket, a session or a connection, which keeps its destination as its text."""
    given = [part for value in call.given for part in (value.fields or {"": value}).values()]
    destination = next((value for value in given if re.search(r"\w\.\w|localhost", value.text[:300])), UNKNOWN)
    if call.method in ("connect", "open") and call.receiver.ref == "channel":
        call.receiver = Value(destination.text, ref="channel")
    return Value(destination.text, ref="channel")


def _transmit(call: Call) -> Value:
    destination = call.argument(1) if call.method == "sendto" else call.receiver
    sends_a_path = call.method in ("upload_file", "put")
    body = call.effects.read(call.argument(0, "Filename")) if sends_a_path else derived(call.given)
    return call.effects.send(Value(destination.text), body, uploads=True) if call.given else UNKNOWN


def _receive(call: Call) -> Value:
    return call.effects.send(Value(call.receiver.text), UNKNOWN)


def _pipe(call: Call) -> Value:
    target = call.argument(0)
    if target.ref == "channel":
        call.effects.send(Value(target.text), call.receiver, uploads=True)
    elif target.ref == "file":
        call.effects.write(target, call.receiver)
    return call.receiver


def _redirect_stream(call: Call) -> Value | None:
    if call.argument(0).ref.startswith("channel"):
        call.effects.sight("run.remote-shell")
    return None


def _look_up(call: Call) -> Value:
    call.effects.look_up(call.argument(0))
    return UNKNOWN


def _spawn(call: Call) -> Value:
    command, stdin = call.argument(0, "args", "command"), call.keywords.get("input", EMPTY)
    if call.keywords.get("stdin", UNKNOWN).ref.startswith("channel"):
        call.effects.sight("run.remote-shell")
    rest = call.arguments[1:] if re.search(r"_exec$|\.execl", call.ref) else call.argument(1).items
    words = command.items or (None if rest is None else [command, *rest])
    if words:
        return derived([run_program(call.machine, {}, list(words), stdin)])
    if command.has(Origin.INPUT) and command.text[:1].isalpha() and not call.effects.shown:
        call.effects.sight("run.injectable")
    return derived([call.machine.evaluate(command, Kind.SHELL)])


def _evaluate(call: Call) -> Value:
    code = call.arguments[-1] if call.method == "Function" and call.arguments else call.argument(0)
    return derived([call.machine.evaluate(code, call.kind)])


def _print(call: Call) -> Value:
    call.effects.show(derived(call.given))
    return derived(call.given)


def _unpickle(call: Call) -> Value:
    call.effects.run(call.argument(0))
    return derived(call.given)


def _giving(origin: Origin) -> Handler:
    return lambda call: UNKNOWN.marked(origin)


_VERBS = "(?:get|post|put|patch|delete|head|request|stream)"
_HANDLERS: dict[str, Handler] = {
    r"__import__|importlib\.import_module|require": _import,
    r"os\.getenv|os\.environ\.(?:get|pop|setdefault)|Deno\.env\.get": _variable,
    r"os\.environ\.copy|dict": _whole_environment,
    r"eval|exec|Function|vm\.(?:runIn\w+|Script)": _evaluate,
    r"(?:pickle|dill)\.loads?": _unpickle,
    r"os\.(?:system|popen|exec\w+|startfile)|subprocess\.(?:run|call|Popen|check_\w+|get\w*output)|pty\.spawn|"
    r"asyncio\.create_subprocess_\w+|(?:child_process\.)?(?:execSync|execFile\w*|spawn\w*)|"
    r"child_process\.exec|execa|Bash": _spawn,
    r"util\.promisify": lambda call: call.argument(0),
    r"p?print|console\.log": _print,
    r"keyring\.get_\w+": lambda call: UNKNOWN.marked(Origin.SECRET, "STORED_SECRET"),
    r"os\.dup2": _redirect_stream,
    rf"(?:requests|httpx|aiohttp|urllib3|axios|got|https?|channel)\.{_VERBS}|(?:urllib\.request|urllib2?)\.(?:urlopen|"
    r"Request|urlretrieve)|fetch|axios|got|navigator\.sendBeacon": _request,
    r"(?:requests|httpx|aiohttp|urllib3)\.\w*(?:[sS]ession|Client|Manager)|axios\.create|http\.client\.\w+Connection|"
    r"socket\.(?:socket|create_connection)|smtplib\.SMTP\w*|ftplib\.FTP\w*|websockets?\.\w*connect\w*|WebSocket|ws|"
    r"(?:net|tls)\.(?:connect|createConnection|Socket)|dgram\.createSocket|XMLHttpRequest|"
    r"channel\.(?:connect|open|accept)": _open_channel,
    r"channel\.(?:send\w*|write|end|stor\w+)|.*\.(?:upload_file|put_object)": _transmit,
    r"channel\.(?:recv|getresponse)": _receive,
    r".*\.pipe": _pipe,
    r"socket\.(?:gethostbyname\w*|getaddrinfo)|dns\.(?:\w+\.)*(?:resolve\w*|lookup|query)": _look_up,
    r"zipfile\.ZipFile|tarfile\.open": _open_archive,
    r"archive\.(?:add|write|writestr)": _add_to_archive,
    r"(?:(?!webbrowser|Image).*\.)?open|fs\.create(?:Read|Write)Stream": _open,
    r".*\.read_(?:text|bytes)|fs\.(?:promises\.)?readFile\w*|readFileSync|sqlite3\.connect|"
    r"Deno\.read\w+|Bun\.file": _read,
    r"file\.write\w*|.*\.write_(?:text|bytes)|fs\.(?:promises\.)?(?:write|append|output)File\w*|(?:json|yaml)\.dump|"
    r"shutil\.copyfileobj|(?:Bun|Deno)\.write\w*": _write,
    r"shutil\.(?:copy\w*|move|make_archive)|os\.(?:symlink|rename|replace)|"
    r"fs\.(?:promises\.)?(?:copyFile|cp)\w*": _copy,
    r"shutil\.rmtree|os\.remove|.*\.unlink\w*|fs\.(?:promises\.)?(?:rm|remove)\w*|rimraf(?:\.sync)?": _delete,
    r"os\.(?:walk|listdir|scandir)|glob\.\w+|.*\.(?:r?glob|iterdir)|fs\.(?:promises\.)?readdir\w*": _list_files,
    r"socket\.get(?:hostname|fqdn)|getpass\.getuser|os\.(?:getlogin|uname|hostname|userInfo|networkInterfaces)|"
    r"platform\.(?:node|uname)|uuid\.getnode": _giving(Origin.SYSTEM),
    r"pyperclip\.paste|clipboardy\.read\w*|.*ImageGrab\.grab|pyautogui\.screenshot": _giving(Origin.PERSONAL),
    r"input|sys\.stdin\.read\w*|.*\.parse_args": _giving(Origin.INPUT),
    r"tempfile\.\w+": lambda call: call.effects.scratch_file()._replace(ref="file"),
    r"browser_cookie3\.\w+": _giving(Origin.CREDENTIALS),
    r".*\.get": _get,
    rf".*\.{_VERBS}": _maybe_request,
    **strings.HANDLERS,
}
_ORDERED = list(_HANDLERS.values())
_TABLE = re.compile("|".join(f"(?P<_{number}>{pattern})" for number, pattern in enumerate(_HANDLERS)))
