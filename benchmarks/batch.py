"""`tamis batch`: speed on one worker and on two, memory as the corpus grows, and the cost of 100 million pages."""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

from sample_pages import PAGE_BYTES, megabytes, pages


def run(folder: Path, rows: int, workers: int, corpus: Path | None) -> tuple[float, float]:
    """Seconds on the clock, and of CPU."""
    source, out = folder / f"{rows}.jsonl", folder / f"out-{rows}-{workers}"
    with source.open("w") as file:
        file.writelines(
            json.dumps({"id": n, "text": page}) + "\n" for n, page in enumerate(islice(pages(corpus), rows))
        )
    command = [sys.executable, "-m", "tamis", "batch", source, "--out", out, "--workers", str(workers)]
    started, cpu_before, peak = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), 0.0
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, megabytes(process.pid))
            time.sleep(0.25)
    elapsed = time.perf_counter() - started
    cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu_before
    done = json.loads((out / "summary.json").read_text())["rows"]
    print(f"{done} rows, {workers} workers: {done / elapsed:.0f} rows/s, {cpu:.1f} CPU s, peak {peak:.0f} MB")
    return elapsed, cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000, help="in the larger corpus; the smaller has a tenth")
    parser.add_argument("--corpus", type=Path, help="JSON Lines with a `text` column, to slice documents from")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        on_one, _ = run(Path(folder), options.rows // 10, 1, options.corpus)
        on_two, _ = run(Path(folder), options.rows // 10, 2, options.corpus)
        _, cpu = run(Path(folder), options.rows, 2, options.corpus)
    print(f"two workers are {on_one / on_two:.2f} times as fast as one")
    hours = cpu / options.rows * 100e6 / 3600
    print(f"100 million pages: {hours:.0f} core hours at 2 KB each, {hours * 20_000 / PAGE_BYTES:.0f} at 20 KB")


if __name__ == "__main__":
    main()
