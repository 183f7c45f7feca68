"""Requests a second, latency and memory of `tamis serve` on loopback, with history on and a new URL each time."""

import argparse
import http.client
import json
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice
from pathlib import Path
from statistics import quantiles

import psutil
from sample_pages import megabytes, pages

ROUNDS = 10


def post_all(port: int, bodies: list[bytes]) -> list[float]:
    latencies = []
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        for body in bodies:
            started = time.perf_counter()
            connection.request("POST", "/v1/sanitize", body, {"Content-Type": "application/json"})
            response = connection.getresponse()
            response.read()
            latencies.append(time.perf_counter() - started)
            if response.status != 200:
                raise SystemExit(f"the service answered {response.status}")
    return latencies


def cpu_seconds(pid: int) -> float:
    return sum(sum(each.cpu_times()[:2]) for each in [psutil.Process(pid), *psutil.Process(pid).children()])


def measure(pid: int, port: int, options: argparse.Namespace) -> None:
    bodies = (
        json.dumps(
            {"content": page, "source_type": "web-fetch", "source_identifier": f"https://s{n % 997}.example/notes/{n}"}
        ).encode()
        for n, page in enumerate(pages(options.corpus))
    )
    latencies, memory, elapsed, cpu_before = [], [], 0.0, cpu_seconds(pid)
    with ThreadPoolExecutor(options.clients) as clients:
        for _ in range(ROUNDS):
            batch = list(islice(bodies, options.requests // ROUNDS))
            started = time.perf_counter()
            for some in clients.map(
                post_all, [port] * options.clients, (batch[n :: options.clients] for n in range(options.clients))
            ):
                latencies += some
            elapsed += time.perf_counter() - started
            memory.append(f"{megabytes(pid):.0f}")
    milliseconds = [1000 * seconds for seconds in quantiles(latencies, n=100)]
    print(f"{len(latencies)} requests of 2 KB, {options.clients} clients, {options.workers} workers")
    print(f"{len(latencies) / elapsed:.0f} requests/s; p50 {milliseconds[49]:.1f} ms; p99 {milliseconds[98]:.1f} ms")
    print(f"{1000 * (cpu_seconds(pid) - cpu_before) / len(latencies):.2f} CPU ms a request in the server")
    print(f"resident MB after each tenth: {' '.join(memory)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=50_000)
    parser.add_argument("--clients", type=int, default=8)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--corpus", type=Path, help="JSON Lines with a `text` column, to slice documents from")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log")
        command = [sys.executable, "-m", "tamis", "serve", "--host", "127.0.0.1", "--port", "0"]
        command += ["--workers", str(options.workers), "--database", f"{folder}/history.db"]
        with log.open("w") as file, subprocess.Popen(command, cwd=folder, stderr=file) as server:
            try:
                while (
                    log.read_text().count("startup complete") < options.workers or "running on" not in log.read_text()
                ):
                    if server.poll() is not None:
                        raise SystemExit(log.read_text())
                    time.sleep(0.2)
                measure(server.pid, int(re.findall(r"127\.0\.0\.1:(\d+)", log.read_text())[0]), options)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
