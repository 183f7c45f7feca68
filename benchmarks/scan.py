"""How long a scan takes: one skill from a cold start, and every skill of a corpus in one process.

    python benchmarks/scan.py [--corpus FOLDER] [--part train tune test]

With a corpus it also prints the verdicts under both policies.
"""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

import tamis  # noqa: E402
from training.split import load  # noqa: E402


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cold_start(skill: Path, label: str, runs: int = 5) -> None:
    command = [sys.executable, "-m", "tamis", "scan", "--no-log", skill]
    with tempfile.TemporaryDirectory() as bytecode:  # an installed package comes with its modules compiled
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": bytecode}
        first = subprocess.run(command, env=environment, capture_output=True, text=True)
        if first.returncode == 2:
            sys.exit(first.stderr)
        walls, before = [], cpu_of_children()
        for _ in range(runs):
            started = time.perf_counter()
            subprocess.run(command, env=environment, capture_output=True)
            walls.append(time.perf_counter() - started)
    print(f"cold start, {label}: {statistics.median(walls):.2f} s, {(cpu_of_children() - before) / runs:.2f} s of CPU")


def write_out(rows: list[dict], folder: Path) -> list[Path]:
    for row in rows:
        for name, text in row["files"].items():
            path = folder / row["id"] / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode(errors="replace"))
    return [folder / row["id"] for row in sorted(rows, key=lambda row: sum(map(len, row["files"].values())))]


def whole_set(name: str, skills: list[Path], policy: str) -> None:
    wall, cpu = time.perf_counter(), time.process_time()
    verdicts = Counter(tamis.scan(skill, policy=policy, log=False).verdict for skill in skills)
    shares = ", ".join(f"{verdicts[verdict]} {verdict}" for verdict in tamis.Verdict)
    spent = f"{time.perf_counter() - wall:.1f} s, {time.process_time() - cpu:.1f} s of CPU"
    print(f"{name}, {len(skills)} skills, {policy}: {shares}; {spent}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--corpus", type=Path, help="the folder that holds skills-clean.jsonl.gz")
    parser.add_argument("--part", nargs="+", default=["train", "tune"], choices=["train", "tune", "test"])
    arguments = parser.parse_args()
    cold_start(ROOT / "examples" / "skills" / "changelog-writer", "the example skill")
    for name in ("skills-clean", "skills-unsafe") if arguments.corpus else ():
        with tempfile.TemporaryDirectory() as folder:
            skills = write_out(load(arguments.corpus, name, *arguments.part), Path(folder))
            if name == "skills-clean":
                cold_start(skills[len(skills) // 2], "the corpus's skill of median size")
            for policy in ("default", "checklist"):
                whole_set(name, skills, policy)
    largest = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    peak = largest / (1e6 if sys.platform == "darwin" else 1e3)
    print(f"peak memory: {peak:.0f} MB")


if __name__ == "__main__":
    main()
