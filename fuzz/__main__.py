"""Fuzz one target with atheris: python -m fuzz readers|views|decoders|store FOLDER [libFuzzer's options]

For example `python -m fuzz readers build/fuzz -max_total_time=600`. FOLDER keeps the inputs that were learnt, and
in faults/ the shortest input for each kind of fault. The run goes on past a fault, and prints each kind once.
"""

import os
import pkgutil
import re
import sys
import traceback
from importlib import import_module
from pathlib import Path

import atheris

os.environ["TAMIS_MODEL_ENABLED"] = "false"

with atheris.instrument_imports(include=["tamis"]):
    for package in ("tamis._readers", "tamis._text"):
        for module in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
            if "pdf" not in module.name:
                import_module(module.name)
    import tamis._state.sources_page  # noqa: F401

from fuzz.oracles import TARGETS


def main() -> None:
    if len(sys.argv) < 3 or sys.argv[1] not in TARGETS:
        sys.exit(__doc__)
    name, folder, *options = sys.argv[1:]
    check, seeds = TARGETS[name]
    inputs, faults = Path(folder, name), Path(folder, "faults")
    for each in (inputs, faults):
        each.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (inputs / f"seed-{number}").write_bytes(seed)
    shortest: dict[str, int] = {}

    def run(data: bytes) -> None:
        try:
            check(data)
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            cause = error if isinstance(error, AssertionError) else f"{type(error).__name__} in {frame.name}"
            kind = re.sub(r"\W+", "-", f"{name} {cause} {' '.join(getattr(error, '__notes__', ()))}".strip())
            if kind not in shortest:
                print(f"FAULT: {kind}", flush=True)
            if len(data) < shortest.get(kind, sys.maxsize):
                shortest[kind] = len(data)
                (faults / kind).write_bytes(data)

    atheris.Setup(
        [sys.argv[0], str(inputs), "-max_len=700", "-timeout=20", f"-artifact_prefix={faults}/", *options], run
    )
    atheris.Fuzz()


main()
