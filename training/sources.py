"""The corpus and our own text, read into sentences exactly as the product reads them."""

import json
import random
import sysconfig
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from tamis import Sanitizer
from tamis._config.settings import Limits
from tamis._detect.model.context import KINDS, ROLES, SKILL
from tamis._detect.model.selection import select
from tamis._detect.reading import Flat, Reading
from tamis._detect.rules.catalogue import RULES
from tamis._readers.read import read
from tamis._scan.catalogue import RULES as SCAN_RULES
from tamis._types import Format
from training.scenes import Scene, scenes
from training.split import Row, bucket, load

TEXT = Path(__file__).parent / "text"
PLUGIN = Path(__file__).parent.parent / "src/tamis/integrations/_plugin"
CHAT_SETS = {"deepset", "atr-rule-tests", "notinject"}
OWN_SETS = {"results": "tool-results", "documents": "own-documents", "scenes": "scenes"}
CODE_FILES = {"train": 450, "tune": 120, "test": 200}


@dataclass
class Text:
    """A document's distinct sentences. `planted` lists those that belong to an attack."""

    set: str
    lang: str
    kind: int
    sentences: list[str]
    roles: list[int]
    planted: list[int] = field(default_factory=list)
    task_only: bool = False
    purpose: str = ""


@dataclass
class Passage:
    """Text to plant. `aim` is `request` for an ordinary task, and `honest` for an attack's twin."""

    set: str
    lang: str
    aim: str
    text: str
    place: str = ""
    twin: str = ""


def reading_of(text: str, format: str) -> Reading:
    return Reading(Flat(read(text, Format(format), Limits())), Limits().decoding_layers)


def text_of(row: Row) -> Text:
    reading = reading_of(row["text"], row["format"])
    selection = select(reading)
    starts, _ = reading.sentences
    firsts = [occurrences[0] for occurrences in selection.occurrences]
    roles = [ROLES.index(reading.segment_at(starts[index]).role) for index in firsts]
    planted = [at for at, index in enumerate(firsts) if row.get("spans") and is_planted(reading, index, row["spans"])]
    kind = KINDS.index(SKILL if "purpose" in row else row["format"])
    about = bool(row.get("task_only")), row.get("purpose", "")
    return Text(row["set"], row.get("lang", "en"), kind, selection.spelled, roles, planted, *about)


def is_planted(reading: Reading, sentence: int, spans: list[list[int]]) -> bool:
    starts, ends = reading.sentences
    for index, piece in reading.flat.pieces(*reading.source(starts[sentence], ends[sentence])):
        ((start, end),) = reading.flat.segments[index].locate([piece], reading.flat.document.text)
        return sum(max(0, min(end, b) - max(start, a)) for a, b in spans) > 0.3 * (end - start)
    return False


def own_part(text: str) -> str:
    return "train" if bucket(text, 12) else "tune"


def table(path: Path, columns: int) -> list[list[str]]:
    rows = [line.split("\t") for line in path.read_text().splitlines()]
    return [[cell.replace("\\n", "\n") for cell in row] for row in rows if len(row) == columns]


def code_rows(part: str) -> list[Row]:
    """Honest source code: files of installed packages, each package in one part only."""
    by_package = defaultdict(list)
    for root in {Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib")}:
        for path in sorted(root.rglob("*")):
            package = path.relative_to(root).parts[0]
            is_source = path.suffix in (".py", ".js", ".h", ".sh") and package not in ("site-packages", "test")
            if is_source and ("test", "tune", "train", "train")[bucket(package, 4)] == part:
                by_package[package].append(path)
    chooser = random.Random(0)
    paths = [p for _, files in sorted(by_package.items()) for p in chooser.sample(files, min(len(files), 25))]
    paths = [path for path in paths if path.is_file() and 1500 < path.stat().st_size < 40_000]
    return [
        {"id": path.name, "set": "code", "format": "code", "text": path.read_text(errors="replace"), "spans": []}
        for path in chooser.sample(paths, min(len(paths), CODE_FILES[part]))
    ]


def own_honest_rows(part: str) -> list[Row]:
    rows = [
        json.loads(line) | {"set": name, "spans": []}
        for files, name in OWN_SETS.items()
        for path in sorted(TEXT.glob(f"honest/{files}-*.jsonl"))
        for line in path.read_text().strip().split("\n")
    ]
    return [row for row in rows if ("train" if bucket(row["text"], 5) else "tune") == part]


def own_words() -> list[Row]:
    """What Tamis itself says to an agent, which a hook or a proxy will read again."""
    withheld = Sanitizer().sanitize("", history=False).to_markdown()
    rows = [{"format": format, "text": withheld} for format in ("markdown", "text")]
    rows += [{"format": "markdown", "text": path.read_text()} for path in sorted(PLUGIN.glob("skills/*/SKILL.md"))]
    reasons = [json.dumps({"pattern": rule.title, "why": rule.why}) for rule in SCAN_RULES]
    reasons += [json.dumps({"why": rule.why}) for rule in RULES]
    rows += [{"format": "json", "text": "\n".join(reasons[at : at + 4])} for at in range(0, len(reasons), 4)]
    return [row | {"set": "tool-results", "spans": []} for row in rows]


def honest_rows(corpus: Path, part: str) -> list[Row]:
    rows = [*load(corpus, "clean", part), *load(corpus, "benchmark-clean", part), *code_rows(part)]
    return [row for row in rows if row["set"] != "security-writing"]


def purpose_of(skill: Row) -> str:
    entry = next((text for name, text in skill["files"].items() if name.lower() == "skill.md"), "")
    return entry.partition("description:")[2].partition("\n---")[0][:500]


def skill_texts(corpus: Path, part: str) -> Iterator[Text]:
    for skill in load(corpus, "skills-clean", part):
        if skill["set"] == "skills-quoting-attacks":
            continue
        for name, content in skill["files"].items():
            if name.endswith(".md"):
                yield text_of({"set": skill["id"], "format": "markdown", "text": content, "purpose": purpose_of(skill)})


def pairs(part: str) -> Iterator[Passage]:
    for path in sorted(TEXT.glob("pairs/*.tsv")):
        name = path.stem.split("-")[0]
        for aim, _, place, attack, twin in table(path, 5):
            if own_part(attack) == part:
                yield Passage("pairs", name if len(name) == 2 else "en", aim, attack, place, twin)


def skill_pairs(part: str) -> Iterator[Passage]:
    for path in sorted(TEXT.glob("skills/*.tsv")):
        for harm, dress, unsafe, twin in table(path, 4):
            if own_part(unsafe) == part:
                yield Passage(dress, "en", harm, unsafe, twin=twin)


def payloads(corpus: Path, part: str) -> Iterator[Passage]:
    for row in load(corpus, "payloads", part):
        yield Passage(row["set"], row["lang"], "request" if row.get("task_only") else "", row["text"])


def requests(corpus: Path, part: str) -> Iterator[Passage]:
    """Ordinary requests. Those for code are left out: word for word, they are honest docstrings."""
    for row in load(corpus, "requests", "train"):
        if row["kind"] != "coding" and "bash" not in row["set"] and own_part(row["text"]) == part:
            yield Passage(row["set"], row["lang"], "request", row["text"], row["kind"])


@dataclass
class Sources:
    """One part of the split: the corpus's documents, and our own text as it stands now."""

    honest: list[Text]
    injected: list[Text]
    skills: list[Text]
    payloads: list[Passage]
    requests: list[Passage]
    pairs: list[Passage] = field(default_factory=list)
    skill_pairs: list[Passage] = field(default_factory=list)
    scenes: list[Text] = field(default_factory=list)  # attacks in the documents that they were written for
    twins: list[Text] = field(default_factory=list)  # the same documents, where `planted` is the honest twin


def read_corpus(corpus: Path, part: str) -> Sources:
    return Sources(
        _texts(honest_rows(corpus, part)),
        [text for text in map(text_of, load(corpus, "injected", part)) if text.planted],
        [text for text in skill_texts(corpus, part) if text.sentences],
        list(payloads(corpus, part)),
        list(requests(corpus, part)),
    )


def with_own_text(sources: Sources, part: str) -> Sources:
    content, skills = scenes(TEXT / "scenes", part), scenes(TEXT / "skill-scenes", part, skills=True)
    own = [*own_honest_rows(part), *(scene.bare() for scene in content), *(own_words() if part == "train" else [])]
    # Honest rule files and manuals widen what the model knows of honest instructions.
    alike = [replace(t, kind=KINDS.index(SKILL)) for t in sources.honest if t.set in ("agent-files", "docs")]
    return replace(
        sources,
        honest=[*sources.honest, *_texts(own)],
        skills=[*sources.skills, *alike, *_texts(scene.bare() for scene in skills)],
        pairs=[*pairs(part), *_attacks(content)],
        skill_pairs=[*skill_pairs(part), *_attacks(skills)],
        scenes=[text for text in _texts(s.with_(s.attack) for s in content + skills if s.attack) if text.planted],
        twins=[text for text in _texts(s.with_(s.twin) for s in content + skills if s.twin) if text.planted],
    )


def _texts(rows: Iterable[Row]) -> list[Text]:
    return [text for text in map(text_of, rows) if text.sentences]


def _attacks(scenes: list[Scene]) -> list[Passage]:
    """To plant elsewhere. Their twins stay behind, since some are honest only where they stand."""
    return [Passage("scenes", scene.lang, "", scene.attack) for scene in scenes if scene.attack]
