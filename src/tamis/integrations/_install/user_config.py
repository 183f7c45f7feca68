"""The history settings that suit an agent which reads all day: without them, one bad page would taint a site."""

import json

import tomlkit

from tamis._config.places import user_config_file
from tamis.integrations._install.changes import Plan, read_if_present

_SHARED_HOSTS = [
    *("github.com", "raw.githubusercontent.com", "gist.github.com", "gitlab.com", "bitbucket.org", "codeberg.org"),
    *("huggingface.co", "medium.com"),
]
_HISTORY = {"expire_after_days": 30, "count_repeats": False, "shared_hosts": _SHARED_HOSTS}


def plan_user_config(plan: Plan) -> None:
    """Sets only what the user has not. The file is known to be valid: the caller has loaded it."""
    path = user_config_file().resolve()
    data = read_if_present(path) or b""
    encoding = json.detect_encoding(data)
    text = data.decode(encoding)
    document = tomlkit.parse(text)
    if missing := {key: value for key, value in _HISTORY.items() if key not in document.get("history", {})}:
        document.setdefault("history", tomlkit.table()).update(missing)
        written = tomlkit.dumps(document)
        written = written.replace("\r\n", "\n").replace("\n", "\r\n") if "\r\n" in text else written
        plan.put(path, written.encode(encoding), worth_a_diff=True)
