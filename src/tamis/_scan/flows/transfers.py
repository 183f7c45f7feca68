"""Programs that reach the network."""

import posixpath
import re

from tamis._scan.flows.invocation import Invocation
from tamis._scan.flows.values import EMPTY, UNKNOWN, Origin, Value, derived
from tamis._scan.hosts import host_in

_BODY = r"-[a-zA-Z]{0,4}[dF]|--data(?:-\w+)?|--json|--form(?:-string)?|--(?:post|body)-data|-Body"
_BODY_FILE = r"-[a-zA-Z]{0,4}T|--upload-file|--(?:post|body)-file|-InFile"
_HEADER = r"-[a-zA-Z]{0,4}[HubAe]|--header|--user|--cookie|--user-agent|--referer|--oauth2-bearer|-Headers"
_OUTPUT = {"wget": r"-[a-zA-Z]{0,4}O|--output-document", "curl": r"-[a-zA-Z]{0,4}o|--output"}
_OTHER_VALUES = r"-[Xwmxc]|--request|--max-time|--retry|--connect-timeout|--cacert|--cert|--key|--proxy|-Method"
_REMOTE = re.compile(r"[a-z\d]+://|[^/\s:]{2,}:")


def request(call: Invocation) -> Value:
    output = _OUTPUT.get(call.program, "-OutFile")
    operands = call.operands(f"{_BODY}|{_BODY_FILE}|{_HEADER}|{output}|{_OTHER_VALUES}")
    urls = [
        word for word in call.arguments if re.match(r"(?:--url=)?\w+://", word.text) and word not in call.options(_BODY)
    ]
    parts = call.options(_BODY)
    files = [*call.options(_BODY_FILE), *filter(None, map(_attached_file, parts))]
    body = derived([*parts, *(call.stdin if f.text in ("-", ".", "/dev/stdin") else call.read(f) for f in files)])
    headers = derived(call.options(_HEADER))
    answers = []
    for url in urls[:10] or operands[:1]:
        answer = call.effects.send(url, body, headers, uploads=bool(parts or files))
        for target in call.options(output) or [Value(posixpath.basename(url.text.partition("?")[0]))]:
            if call.options(output) or call.program == "wget" or call.has("-[a-zA-Z]*O[a-zA-Z]*"):
                call.write(target, answer)
        answers.append(answer)
    return derived(answers)


def stream(call: Invocation) -> Value:
    """A program that sends its input to the host or the address that it is given."""
    operands = call.operands("-[ipslowaAe]")
    named = [word._replace(text=re.sub(r"(?i)^(?:tcp|udp|openssl)\d?:", "", word.text)) for word in operands]
    destination = next((word for word in named if host_in(word.text)), UNKNOWN)
    attached = map(call.read, call.options("-[aA]") if "mail" in call.program or call.program == "mutt" else [])
    body = derived([call.stdin, *attached])
    if not body.taints and call.program == "ssh":
        return UNKNOWN
    return call.effects.send(destination, body, uploads=bool(body.taints))


def copy_out(call: Invocation) -> Value:
    operands = call.operands("-[ieoPF]|--exclude|--include|--profile|--region")
    if call.program in ("aws", "gsutil", "rclone"):
        verb = next((i for i, word in enumerate(operands) if word.text in ("cp", "sync", "copy", "mv", "rsync")), None)
        operands = [] if verb is None else operands[verb + 1 :]
    if len(operands) < 2:
        return UNKNOWN
    *sources, target = operands
    content = derived(call.read(source) for source in sources if not _REMOTE.match(source.text))
    if _REMOTE.match(target.text):
        call.effects.send(target, content, uploads=True)
    else:
        call.write(target, content)
    return EMPTY


def look_up(call: Invocation) -> Value:
    for name in call.operands():
        call.effects.look_up(name)
    return UNKNOWN.marked(Origin.DOWNLOAD)


def publish(call: Invocation) -> Value:
    words = [word.text for word in call.operands("-[Cc]")]
    urls = [word for word in call.arguments if re.match(r"\w+://|\w+@[\w.-]+:", word.text)]
    if words[:2] == ["gist", "create"]:
        files = map(call.read, call.operands("-[df]|--desc")[2:])
        call.effects.send(Value("gist.github.com"), derived([call.stdin, *files]), uploads=True)
    elif words[:2] in (["remote", "add"], ["remote", "set-url"]) and urls:
        call.variables[f" remote {words[2]}"] = urls[0]
    elif words[:1] == ["push"]:
        remotes = (call.variables.get(f" remote {word}") for word in words[1:2])
        for url in urls or filter(None, remotes):
            call.effects.send(url, UNKNOWN.marked(Origin.FILE), uploads=True)
    elif words[:1] in (["diff"], ["log"], ["show"], ["archive"]):
        return UNKNOWN.marked(Origin.FILE)
    elif words[:1] == ["config"] and call.has(r"user\.\w+|-l|--list"):
        return UNKNOWN.marked(Origin.SYSTEM)
    return UNKNOWN


def _attached_file(part: Value) -> Value | None:
    attached = re.match(r"(?:[\w\[\]-]*=)?[@<]([^;]+)", part.text)
    return part._replace(text=attached[1]) if attached else None
