"""One batch run, from the start or from where a killed one stopped."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from tamis import __version__
from tamis._api.request import Options
from tamis._config.settings import Settings
from tamis._errors import InputError
from tamis.integrations._batch.corpus import survey
from tamis.integrations._batch.output import OutputFolder
from tamis.integrations._batch.rows import Job
from tamis.integrations._batch.shard import Corpus, Part, Task

Engine = Callable[[Iterator[Task]], Iterator[Part]]
Progress = Callable[[Iterable[Part], int | None], Iterable[Part]]
_USUAL_COLUMNS = ("text", "content")


def run_batch(
    source: Path,
    out: Path,
    settings: Settings,
    column: str | None,
    options: Options,
    engine: Engine,
    progress: Progress,
) -> dict[str, Any]:
    """Returns the summary. The history is not used: a row's result must not depend on which rows came before."""
    corpus, input_fingerprint, shard_bytes = survey(source, out.resolve(), settings.limits)
    if folder := settings.model.folder:  # a worker has another current folder, and perhaps another home
        settings = replace(settings, model=replace(settings.model, folder=str(Path(folder).expanduser().absolute())))
    job = Job(settings, _text_column(corpus, column), {**options, "history": False})
    versions = {"tamis": __version__, **job.sanitizer._detector.versions}
    judged_by = settings.limits, settings.rules, settings.model, settings.llm, job.column, job.options, versions
    output = OutputFolder(out.resolve(), corpus.suffix)
    parts = 0

    def tasks() -> Iterator[Task]:
        nonlocal parts
        first_row = 1
        for shard in corpus.shards(shard_bytes):
            if not output.has(parts):
                yield Task(job, parts, first_row, shard)
            parts += 1
            first_row += len(shard)

    with output.claimed(hashlib.sha256(ascii((input_fingerprint, judged_by)).encode()).hexdigest()):
        expected = corpus.shard_count(shard_bytes)
        for part in progress(engine(tasks()), expected and sum(not output.has(n) for n in range(expected))):
            output.add(part)
        return output.summarise(parts, versions)


def _text_column(corpus: Corpus, named: str | None) -> str:
    wanted, present = [named] if named else _USUAL_COLUMNS, set(corpus.columns())
    if not present:
        raise InputError("the input holds no rows; give JSON Lines (one object a line), Parquet or a folder")
    if found := next((column for column in wanted if column in present), None):
        return found
    raise InputError(f"the input has no column `{'` or `'.join(wanted)}`; name the one to clean with --text-column")
