"""The tasks on Ray Data. Shards travel through Ray's object store, so a cluster needs no shared file system."""

import logging
import os
import pickle
import site
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any

from tamis._errors import TamisError
from tamis.integrations._batch.shard import Part, Task, work

_TASKS_PER_CORE = 16  # in one dataset, which bounds what this process holds


def on_ray(tasks: Iterator[Task], workers: int | None, address: str | None) -> Iterator[Part]:
    if not (find_spec("ray") and find_spec("pyarrow") and find_spec("pandas")):
        raise TamisError("--engine ray needs an extra: pip install 'tamis[ray]'")
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    with nullcontext() if address else offline_ray():
        import ray
        import ray.data

        local: dict[str, Any] = {} if address else {"num_cpus": workers, "num_gpus": 0, "include_dashboard": False}
        try:
            ray.init(address or "local", logging_level=logging.ERROR, log_to_driver=False, **local)
        except (ConnectionError, ValueError):
            raise TamisError("Ray could not be reached or started; check --address") from None
        try:
            logging.getLogger("ray.data").setLevel(logging.ERROR)
            ray.data.DataContext.get_current().enable_progress_bars = False
            at_once = _TASKS_PER_CORE * (workers or int(ray.cluster_resources().get("CPU", 1)) or 1)
            while window := [{"task": pickle.dumps(task)} for task in islice(tasks, at_once)]:
                dataset = ray.data.from_items(window, override_num_blocks=len(window))
                done = dataset.map(_work_on_row, compute=ray.data.TaskPoolStrategy(size=workers))
                yield from (pickle.loads(row["part"]) for row in done.iter_rows())
        finally:
            ray.shutdown()


@contextmanager
def offline_ray() -> Iterator[None]:
    """The environment for a Ray that stays on this machine. Enter it before Ray is imported.

    Even with usage statistics off, Ray asks the cloud providers' metadata addresses where it runs, unless the home
    folder holds a cluster file. So it gets a home folder of its own, with an empty one.
    """
    before = dict(os.environ)
    with tempfile.TemporaryDirectory() as home:
        Path(home, "ray_bootstrap_config.yaml").write_text("{}\n")
        os.environ.update(
            PYTHONUSERBASE=site.getuserbase(),
            HOME=home,
            USERPROFILE=home,
            RAY_USAGE_STATS_ENABLED="0",
            RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",  # despite its name, this keeps Ray on loopback on every system
        )
        try:
            yield
        finally:
            os.environ.clear()
            os.environ.update(before)


def _work_on_row(row: dict[str, Any]) -> dict[str, Any]:
    return {"part": pickle.dumps(work(pickle.loads(row["task"])))}
