"""A git repository, read from a shallow bare clone: with no checkout, no hook, filter or submodule can run."""

import io
import os
import re
import subprocess
import tempfile

from tamis._config.settings import Limits
from tamis._errors import InputError
from tamis._readers.skill.bundle import Budget, Bundle, Entry, Gap, Obstacle, safe_path

_TIMEOUT_SECONDS = 300
_URL = re.compile(r"(?:https?|ssh|git|file)://|\w[\w.-]*@\w[\w.-]*:")
_WEB_PAGE = re.compile(r"(https://[^/]+/[^#]+?)(?:/-)?/tree/([^/]+)/?(.*)")


def is_git_url(target: str) -> bool:
    return bool(_URL.match(target))


def split_url(url: str) -> tuple[str, str, str]:
    """The repository, branch or tag, and folder in `URL#REF` or in a forge's `URL/tree/REF/FOLDER`."""
    if page := _WEB_PAGE.fullmatch(url):
        return page[1], page[2], page[3].strip("/")
    repository, _, ref = url.partition("#")
    return repository, ref, ""


def read_repository(url: str, limits: Limits) -> Bundle:
    repository, ref, folder = split_url(url)
    name = (folder or repository).rstrip("/").rpartition("/")[2].removesuffix(".git")
    bundle, budget, blobs = Bundle(name), Budget(limits), []
    with tempfile.TemporaryDirectory(prefix="tamis-") as clone:
        branch = [f"--branch={ref}"] if ref else []
        _git("clone", "--quiet", "--bare", "--depth=1", "--template=", *branch, "--", repository, clone)
        inside = f"--git-dir={clone}"
        bundle.commit = _git(inside, "rev-parse", "HEAD").decode().strip()
        for line in _git(inside, "ls-tree", "-rlz", f"HEAD:{folder}").split(b"\0")[:-1]:
            facts, _, written = line.decode(errors="replace").partition("\t")
            mode, kind, identifier, size = facts.split()
            budget.spend(int(size) if kind == "blob" else 0)
            if (path := safe_path(written)) is None:
                bundle.gaps.append(Gap(Obstacle.ESCAPE, name, written))
            elif kind == "blob":
                blobs.append((path, mode, identifier))
            else:
                bundle.gaps.append(Gap(Obstacle.SUBMODULE, path, identifier))
        contents = io.BytesIO(_git(inside, "cat-file", "--batch", feed="".join(f"{b[2]}\n" for b in blobs).encode()))
    links = {}
    for path, mode, _ in blobs:
        data = contents.read(int(contents.readline().split()[2]) + 1)[:-1]
        if mode == "120000":
            links[path] = data.decode(errors="replace")
        else:
            bundle.entries.append(Entry(path, data, mode == "100755"))
    bundle.add_links(links, budget)
    if not bundle.entries and not bundle.gaps:
        raise InputError("the repository holds no files; check the branch and the folder")
    return bundle


def _git(*arguments: str, feed: bytes = b"") -> bytes:
    # A pre-commit hook inherits variables that would point git at the user's own repository.
    own = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR")
    environment = {name: value for name, value in os.environ.items() if name not in own}
    environment |= {"GIT_TERMINAL_PROMPT": "0", "GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file"}
    command = ["git", "-c", f"core.hooksPath={os.devnull}", *arguments]
    try:
        done = subprocess.run(command, input=feed, capture_output=True, env=environment, timeout=_TIMEOUT_SECONDS)
    except FileNotFoundError:
        raise InputError("git is not installed; install it, or download the skill and scan its folder") from None
    except subprocess.TimeoutExpired:
        raise InputError(f"git took more than {_TIMEOUT_SECONDS} s; clone it yourself and scan the folder") from None
    if done.returncode:  # git's own message can hold text from the remote
        raise InputError("git could not read the repository; check the URL, the branch, the folder and your access")
    return done.stdout
