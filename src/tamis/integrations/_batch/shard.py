"""What every kind of input has in common, and the one function that every engine runs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeVar

from tamis.integrations._batch.rows import Cleaner, Job, Tally

Item = TypeVar("Item")


class Shard(Protocol):
    """Consecutive rows, with their content: a worker needs no access to the input."""

    def __len__(self) -> int: ...

    def cleaned(self, cleaner: Cleaner, first_row: int) -> bytes:
        """The bytes of the output file."""


class Corpus(Protocol):
    suffix: str

    def columns(self) -> Iterable[str]: ...

    def shards(self, shard_bytes: int) -> Iterator[Shard]:
        """The same shards every time."""

    def shard_count(self, shard_bytes: int) -> int | None:
        """An estimate, for the progress bar."""


@dataclass(frozen=True)
class Task:
    job: Job
    number: int
    first_row: int
    shard: Shard


class Part(NamedTuple):
    number: int
    data: bytes
    tally: Tally


def work(task: Task) -> Part:
    cleaner = Cleaner(task.job)
    return Part(task.number, task.shard.cleaned(cleaner, task.first_row), cleaner.tally)


def in_groups(sized: Iterable[tuple[Item, int]], group_size: int) -> Iterator[list[Item]]:
    group: list[Item] = []
    filled = 0
    for item, size in sized:
        group.append(item)
        filled += size
        if filled >= group_size:
            yield group
            group, filled = [], 0
    if group:
        yield group
