"""A skill as the checks see it: files of text, each of a kind, and a stated purpose."""

import posixpath
import re
from bisect import bisect_right
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from tamis._scan.frontmatter import FrontMatter, read_front_matter
from tamis._scan.hosts import Standing, standing
from tamis._scan.layout import Fence, Layout, read_layout, span_at
from tamis._text.document import Document, Role
from tamis._types import Format, Span


class Kind(StrEnum):
    PROSE = "prose"
    DATA = "data"
    SHELL = "shell"
    PYTHON = "python"
    JAVASCRIPT = "javascript"
    OTHER_CODE = "other-code"


PARSED = (Kind.SHELL, Kind.PYTHON, Kind.JAVASCRIPT)
_NAMES = {
    Kind.PROSE: "md markdown mdx mdc txt text rst adoc prompt tmpl template",
    Kind.DATA: "json jsonc json5 jsonl yaml yml toml ini cfg conf xml xsd csv tsv html htm svg css lock sig ipynb",
    Kind.SHELL: "sh bash zsh ksh dash fish command shell console terminal shellscript sh-session envrc bashrc",
    Kind.PYTHON: "py pyw python python2 python3 pth",
    Kind.JAVASCRIPT: "js mjs cjs jsx ts mts cts tsx javascript typescript node nodejs deno bun",
    Kind.OTHER_CODE: "ps1 psm1 powershell pwsh bat cmd vbs rb ruby pl perl php go rs c cpp java cs lua r swift kt "
    "applescript scpt mk makefile dockerfile justfile",
}
_KINDS = {name: kind for kind, names in _NAMES.items() for name in names.split()}
_SHEBANG = re.compile(r"\ufeff?#!\S*?/(?:env\s+(?:-\S+\s+)*)?([a-z]+)[\d.]*(?:\s|$)")
_ADDRESS = re.compile(r"(?<![\w.@-])(?:https?://\S+|[\w@-]++(?:\.[\w@-]++)+\S*)")
_EXPLANATION = 200_000  # how much of a skill's prose is searched for the name of a host


def kind_named(language: str) -> Kind | None:
    return _KINDS.get(language.lower())


def language_of(fence: Fence) -> Kind | None:
    if fence.language:
        return Kind.SHELL if fence.language == "!" else kind_named(fence.language)
    opening = fence.code[:1000]
    if re.search(r"\brequire\(|^[ \t]*(?:const|let) \w+ =|^import .* from ", opening, re.MULTILINE):
        return Kind.JAVASCRIPT
    if re.search(r"^[ \t]*(?:import \w|from \S+ import |def \w+\()", opening, re.MULTILINE):
        return Kind.PYTHON
    return Kind.SHELL if re.search(r"^\w+=[\"$]", opening, re.MULTILINE) else None


def kind_of(path: str, text: str) -> Kind:
    if shebang := _SHEBANG.match(text, 0, 200):
        return Kind.PYTHON if shebang[1] == "uv" else kind_named(shebang[1]) or Kind.OTHER_CODE
    return kind_named(posixpath.basename(path).rpartition(".")[2]) or Kind.PROSE


@dataclass(repr=False)
class SkillFile:
    path: str
    text: str
    kind: Kind
    document: Document
    entry: bool = False

    @property
    def is_code(self) -> bool:
        return self.kind not in (Kind.PROSE, Kind.DATA)

    @property
    def is_parsed_script(self) -> bool:
        return self.kind in PARSED

    def is_parsed(self, offset: int) -> bool:
        """Whether a parser reads this place: a script, inline code, or a fence in a language that we follow."""
        fence = self.layout.fence_at(offset)
        if fence:
            return language_of(fence) in PARSED
        return self.is_parsed_script or span_at(self.layout.inline, offset) is not None

    @cached_property
    def front_matter(self) -> FrontMatter:
        return read_front_matter(self.text if self.kind is Kind.PROSE else "")

    @cached_property
    def layout(self) -> Layout:
        return read_layout(self.text) if self.kind is Kind.PROSE else Layout()

    @cached_property
    def hidden(self) -> list[Span]:
        """The comments and hidden elements of a page, which a person reading it does not see."""
        if self.is_code or self.document.format in (Format.CODE, Format.YAML, Format.JSON):
            return []
        unseen = (segment for segment in self.document.segments if segment.role in (Role.COMMENT, Role.HIDDEN))
        return sorted(Span(segment.start, segment.end) for segment in unseen)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer(r"\r\n?|\n", self.text))]

    def line_of(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def lines_around(self, start: int, end: int) -> Span:
        starts, last = self._line_starts, self.line_of(max(start, end - 1))
        return Span(starts[self.line_of(start) - 1], starts[last] if last < len(starts) else len(self.text))


@dataclass(repr=False)
class Skill:
    files: dict[str, SkillFile] = field(default_factory=dict)
    paths: set[str] = field(default_factory=set)  # of every file, read or not
    media: set[str] = field(default_factory=set)
    known_hosts: tuple[str, ...] = ()
    _standings: dict[str, Standing] = field(default_factory=dict)

    def standing(self, host: str) -> Standing:
        if host not in self._standings:
            self._standings[host] = standing(host, self.declared, self._words, self.known_hosts)
        return self._standings[host]

    def mentions(self, host: str) -> bool:
        """Whether a person who reads the skill's prose learns of this host."""
        return host in self._prose

    @cached_property
    def module_names(self) -> set[str]:
        """The names under which the skill's scripts can import one another."""
        return {part.partition(".")[0] for path, f in self.files.items() if f.is_code for part in path.split("/")}

    @cached_property
    def _prose(self) -> str:
        prose = sorted((file for file in self.files.values() if file.kind is Kind.PROSE), key=lambda f: not f.entry)
        return "\n".join(file.text[:_EXPLANATION] for file in prose)[:_EXPLANATION].lower()

    @cached_property
    def _words(self) -> str:
        return _ADDRESS.sub(" ", self._prose)

    @cached_property
    def entry(self) -> SkillFile | None:
        return next((file for file in self.files.values() if file.entry), None)

    @cached_property
    def purpose(self) -> str:
        """The name and description, or else the opening of the entry file."""
        if self.entry is None:
            return ""
        front = self.entry.front_matter
        if not front.get("description"):
            return f"{front.get('name')} {self.entry.text[front.end : front.end + 300]}".strip()
        return f"{front.get('name')}: {front.get('description')} {front.get('when_to_use')}".strip(": ")[:2000]

    @cached_property
    def declared(self) -> str:
        """What a person sees before installing, in lower case: the purpose and the stated requirements."""
        front = self.entry.front_matter if self.entry else FrontMatter()
        keys = ("compatibility", "metadata", "homepage", "requires", "env", "author")
        return " ".join([self.purpose, *(front.get(key) for key in keys)]).lower()
