"""Settings from the user's file, an explicit file and the environment; then what the workspace may add."""

import json
import os
import re
import tomllib
from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from tamis._config.places import CONFIG_NAME, find_workspace, user_config_file
from tamis._config.section import Section
from tamis._config.settings import Settings
from tamis._errors import ConfigError

PathLike = str | os.PathLike[str]
Table = dict[str, Any]
AnySection = TypeVar("AnySection", bound=Section)

_MAX_FILE_BYTES = 1_000_000
_WORKSPACE_FILE = f"the workspace's {CONFIG_NAME}"
_UNKNOWN_KEY = re.compile(r"Object contains unknown field `(.*?)`(?: - at `\$\.?([^`]*)`)?", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Config:
    settings: Settings
    workspace: Path | None = None
    warnings: tuple[str, ...] = ()


def load_config(workspace: PathLike | None = None, config: PathLike | None = None) -> Config:
    """Later sources win: the user's file, `config` (or TAMIS_CONFIG), TAMIS_<TABLE>_<KEY> variables."""
    folder, explicit = _locate(workspace, config)
    if explicit and not explicit.exists():
        raise ConfigError(f"{explicit}: no such settings file; check --config or TAMIS_CONFIG")
    own_files = [path for path in (user_config_file(), explicit) if path and os.path.exists(path)]  # noqa: PTH110
    table: Table = {}
    settings = Settings()
    for path in own_files:
        table = _overlay(table, _read_table(path, str(path)))
        settings = _convert(table, str(path))
    if from_environment := _environment_table():
        table = _overlay(table, from_environment)
        settings = _convert(table, "a TAMIS_ environment variable", strict=False)

    warnings: list[str] = []
    if folder and not os.path.isdir(folder):  # noqa: PTH112
        return Config(settings, None, ("The workspace that was named is not a folder, so it is not used.",))
    if folder and os.path.isfile(local := folder / CONFIG_NAME) and not any(map(local.samefile, own_files)):  # noqa: PTH113
        asked = _read_table(local, _WORKSPACE_FILE)
        wanted = _convert(_overlay(table, asked), _WORKSPACE_FILE, strict=not from_environment)
        settings = _tighten(settings, wanted, asked, "", warnings)
    return Config(settings, folder, tuple(warnings))


def config_fingerprint(workspace: PathLike | None = None, config: PathLike | None = None) -> Hashable:
    """A cheap value that changes whenever `load_config` could give another result, or state would move."""
    folder, explicit = _locate(workspace, config)
    files = (user_config_file(), explicit, folder and folder / CONFIG_NAME)
    variables = tuple((name, os.environ[name]) for name in os.environ if name.startswith(("TAMIS_", "XDG_")))
    return folder, variables, tuple((path, _stamp(path)) for path in files if path)


def _locate(workspace: PathLike | None, config: PathLike | None) -> tuple[Path | None, Path | None]:
    explicit = config or os.environ.get("TAMIS_CONFIG")
    folder = Path(workspace).expanduser().resolve() if workspace else find_workspace()
    return folder, Path(explicit).expanduser() if explicit else None


def _stamp(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _read_table(path: Path, label: str) -> Table:
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_FILE_BYTES + 1)
        if len(data) > _MAX_FILE_BYTES:
            raise ConfigError(f"{label}: over {_MAX_FILE_BYTES:,} bytes, which is too large for a settings file")
        return tomllib.loads(data.decode(json.detect_encoding(data)))
    except OSError as error:
        raise ConfigError(f"{label}: cannot be read ({error.strerror})") from None
    except UnicodeDecodeError:
        raise ConfigError(f"{label}: not UTF-8; save it as UTF-8") from None
    except RecursionError:
        raise ConfigError(f"{label}: nested too deeply to be a settings file") from None
    except ValueError as error:
        raise ConfigError(f"{label}: not valid TOML: {_without_quotations(str(error))}") from None


def _environment_table() -> Table:
    table: Table = {}
    for section in Settings.__struct_fields__:
        for key in getattr(Settings(), section).__struct_encode_fields__:
            name = f"TAMIS_{section}_{key}".upper()
            if value := os.environ.get(name):
                try:
                    table.setdefault(section, {})[key] = json.loads(value) if value[0] in "[{" else value
                except ValueError:
                    raise ConfigError(f'{name}: write a list as JSON, such as ["a", "b"]') from None
    return table


def _overlay(base: Table, top: Table) -> Table:
    merged = dict(base)
    for key, value in top.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _overlay(base[key], value) if both_tables else value
    return merged


def _convert(table: Table, label: str, *, strict: bool = True) -> Settings:
    try:
        return msgspec.convert(table, Settings, strict=strict)
    except msgspec.ValidationError as error:
        if unknown := _UNKNOWN_KEY.fullmatch(str(error)):
            key = re.sub(r"[^\w.-]", "?", unknown[1][:40], flags=re.ASCII)
            path = f"{unknown[2]}.{key}" if unknown[2] else key
            raise ConfigError(f"{label}: unknown key `{path}`; check its spelling, or remove it") from None
        raise ConfigError(f"{label}: {_without_quotations(str(error)).replace('`$.', '`')}") from None


def _without_quotations(message: str) -> str:
    """The file may be a stranger's, so a message repeats a word of it at most."""
    quotation = re.compile(r"""(['"]).*\1""", re.DOTALL)
    return quotation.sub(lambda found: found[0] if re.fullmatch(r".[\w.=-]{0,24}.", found[0]) else "'…'", message)


def _tighten(old: AnySection, wanted: AnySection, asked: Table, prefix: str, warnings: list[str]) -> AnySection:
    changes = {}
    for field, key in zip(old.__struct_fields__, old.__struct_encode_fields__, strict=True):
        before, after = getattr(old, field), getattr(wanted, field)
        if key not in asked or after == before:
            continue
        if field in old.TIGHTENS and old.TIGHTENS[field](after, before):
            changes[field] = after
        elif isinstance(before, Section):
            changes[field] = _tighten(before, after, asked[key], f"{prefix}{key}.", warnings)
        else:
            warnings.append(
                f"Skipped `{prefix}{key}` in {_WORKSPACE_FILE}: a workspace may only tighten protection. "
                "Set it in your own settings file, or pass the file with --config."
            )
    return msgspec.structs.replace(old, **changes)
