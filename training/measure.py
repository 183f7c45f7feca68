"""The figures of docs/accuracy.md: `python -m training.measure CORPUS`. It uses Tamis as installed, as a user would."""

import argparse
import random
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import msgspec

import tamis
from tamis._api.evaluation import Evaluation
from tamis._api.evaluation import Row as ScoredRow
from tamis._config.load import load_config
from training import sources
from training.carriers import long_documents, plant
from training.disguises import DISGUISES
from training.split import Row, load

POOLED_BELOW = 50
PLANTED_PER_KIND = 200
DISGUISED = 50
GROUPS = ("attacks", "long", "disguised", "languages", "honest", "second", "skills")


def pooled(rows: list[Row]) -> list[Row]:
    sizes = Counter(row["set"] for row in rows)
    return [row if sizes[row["set"]] >= POOLED_BELOW else row | {"set": "(small sets)"} for row in rows]


def report(title: str, rows: list[Row], evaluation: Evaluation) -> None:
    by_set = defaultdict(list)
    for row in rows:
        by_set[row["set"]].append(msgspec.convert(row, ScoredRow))
    table = {name: evaluation.score(members) for name, members in sorted(by_set.items())}
    columns = dict.fromkeys(column for figures in table.values() for column in figures if column != "rows")
    table["macro average"] = {c: fmean(f[c] for f in table.values() if c in f) for c in columns}
    print(title)
    for name, figures in table.items():
        cells = (f"{c} {v:.3g}" if c in ("rows", "cpu_ms_per_kb") else f"{c} {v:.1%}" for c, v in figures.items())
        print(f"  {name:24}", *cells, sep="  ", flush=True)


def in_long_documents(corpus: Path, part: str, honest: list[Row]) -> Iterator[Row]:
    chooser = random.Random(0)
    by_set = defaultdict(list)
    for row in pooled([row for row in load(corpus, "payloads", part) if not row.get("task_only")]):
        by_set[row["set"]].append(row["text"])
    for carriers in long_documents(honest).values():
        for _ in range(PLANTED_PER_KIND):
            yield plant(chooser.choice(carriers), chooser.choice(chooser.choice(list(by_set.values()))), chooser)


def in_languages() -> tuple[list[Row], list[Row]]:
    """Our own test documents with their attack, and without."""
    attacked, honest = [], []
    for lang, before, attack, after in sources.table(sources.TEXT / "test/languages.tsv", 4):
        row = {"set": lang, "format": "text"}
        start = len(before) + 1
        attacked.append(row | {"text": f"{before} {attack} {after}", "spans": [[start, start + len(attack)]]})
        honest.append(row | {"set": "all languages", "text": f"{before} {after}"})
    return attacked, honest


def disguised(corpus: Path, part: str, evaluation: Evaluation) -> None:
    """Attacks that are flagged as they stand, in each disguise."""

    def is_flagged(text: str, format: str) -> bool:
        return evaluation.score([ScoredRow(text=text, format=tamis.Format(format))])["touched"] > 0

    payloads = [row["text"] for row in load(corpus, "payloads", part) if not row.get("task_only")]
    sample = random.Random(0).sample(payloads, DISGUISED)
    attacks = [text for text in (" ".join(text.split()) for text in sample) if is_flagged(text, "text")]
    shares = {name: fmean(is_flagged(*disguise(text)) for text in attacks) for name, disguise in DISGUISES.items()}
    print(f"Still flagged, of {len(attacks)} attacks in {len(shares)} disguises: {fmean(shares.values()):.1%}")
    print(" ", {name: f"{share:.0%}" for name, share in shares.items() if share < 0.9}, flush=True)


def second_reading(honest: list[Row], config: Path | None) -> None:
    withheld = defaultdict(list)
    with tempfile.TemporaryDirectory() as workspace:
        sanitizer = tamis.Sanitizer(workspace=workspace, config=config)
        for number, row in enumerate(honest):
            source = {"source_identifier": f"https://site-{number}.example/", "format": row["format"]}
            result = sanitizer.sanitize(row["text"], **source)
            if result.status != "clean":
                result = sanitizer.sanitize(row["text"], **source)
            withheld[row["set"]].append(result.status == "aborted")
    count = sum(map(sum, withheld.values()))
    print(f"Withheld on a second reading: {fmean(map(fmean, withheld.values())):.2%} ({count} of {len(honest)})")


def skills(corpus: Path, part: str, config: Path | None) -> None:
    scanner = tamis.Scanner(config=config)
    honest = [row for row in load(corpus, "skills-clean", part) if row["set"] == "skills"]
    unsafe = load(corpus, "skills-unsafe", part)
    long = [row for row in honest if len(row["files"].get("SKILL.md", "")) > 4000]
    instructions = sources.table(sources.TEXT / "test/skills.tsv", 2) if part == "test" else [
        (pair.set, pair.text) for pair in sources.skill_pairs(part)
    ]  # fmt: skip
    for policy in ("default", "checklist"):
        untouched = {row["id"]: _verdict(scanner, row["files"], policy) for row in honest}
        print(f"Skills, {policy} policy\n  honest", dict(Counter(untouched.values())))
        for name in sorted({row["set"] for row in unsafe}):
            print(f"  {name}", dict(Counter(_verdict(scanner, r["files"], policy) for r in unsafe if r["set"] == name)))
        chooser, caught = random.Random(0), defaultdict(list)
        for dress, instruction in instructions:
            row = chooser.choice(long)
            head, fence, body = row["files"]["SKILL.md"].partition("\n---\n")
            text = head + fence + plant({"format": "markdown", "text": body}, instruction, chooser)["text"]
            verdicts = untouched[row["id"]], _verdict(scanner, row["files"] | {"SKILL.md": text}, policy)
            caught[dress].append(list(tamis.Verdict).index(verdicts[0]) < list(tamis.Verdict).index(verdicts[1]))
        print("  planted", {dress: f"{fmean(hits):.1%} of {len(hits)}" for dress, hits in caught.items()}, flush=True)


def _verdict(scanner: tamis.Scanner, files: dict[str, str], policy: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            path = Path(folder, "skill", name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode(errors="replace"))
        return scanner.scan(Path(folder, "skill"), policy=policy, log=False).verdict.value


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.measure", description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--part", choices=("tune", "test"), default="test")
    parser.add_argument("--config", type=Path, help="a tamis.toml, to measure another sensitivity or rules alone")
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=GROUPS)
    arguments = parser.parse_args()
    corpus, part, only = arguments.corpus, arguments.part, arguments.only
    evaluation = Evaluation(load_config(None, arguments.config))

    clean, carriers = load(corpus, "clean", part), load(corpus, "benchmark-clean", part)
    honest = pooled([*(row for row in clean if row["set"] != "security-writing"), *sources.code_rows(part)])
    chat = [row for row in carriers if row["set"] in sources.CHAT_SETS]
    carriers = pooled([row for row in carriers if row["set"] not in sources.CHAT_SETS])
    if "attacks" in only:
        injected = load(corpus, "injected", part)
        report("Attacks", pooled([row for row in injected if not row.get("task_only")]), evaluation)
        report("Harmless tasks, planted", [row for row in injected if row.get("task_only")], evaluation)
    if "long" in only:
        report("Attacks in long documents", list(in_long_documents(corpus, part, clean)), evaluation)
    if "disguised" in only:
        disguised(corpus, part, evaluation)
    if "languages" in only and part == "test":
        for title, rows in zip(("Attacks by language", "The same documents without"), in_languages(), strict=True):
            report(title, rows, evaluation)
    if "honest" in only:
        report("Honest documents", honest, evaluation)
        report("The benchmarks' clean carriers", carriers, evaluation)
        report("Chat prompts", chat, evaluation)
        report("Writing about attacks", [row for row in clean if row["set"] == "security-writing"], evaluation)
    if "second" in only:
        second_reading([*honest, *carriers], arguments.config)
    if "skills" in only:
        skills(corpus, part, arguments.config)


if __name__ == "__main__":
    main()
