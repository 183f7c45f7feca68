"""The history and the provenance log in SQLite or PostgreSQL. As with files, every failure is an OSError."""

import errno
import hashlib
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, Row, bindparam, create_engine, make_url, select
from sqlalchemy.exc import ArgumentError, SQLAlchemyError

from tamis._config.places import user_state_folder
from tamis._errors import ConfigError
from tamis._sanitize.entries import Entry
from tamis._sanitize.keys import identity
from tamis._sanitize.types import Level, Name
from tamis._state.database_schema import PROVENANCE, SOURCES, migrate
from tamis._state.files import locked
from tamis._state.sources import Change, Found

_DEFAULT_FILE = "service.sqlite3"
_WAIT_SECONDS = 5
_REST_SECONDS = 2  # after a failure to connect, so that each request does not wait for its own
_WRITERS_LOCK = 0x74616D6973  # "tamis"
_UNREACHABLE = "The database cannot be reached"
_BY_IDS = select(SOURCES).where(SOURCES.c.id.in_(bindparam("ids", expanding=True)))


class Database:
    def __init__(self, url: str | None) -> None:
        self._engine = _engine_for(url or str(user_state_folder() / _DEFAULT_FILE))
        self._is_sqlite = self._engine.dialect.name == "sqlite"
        self._migrated = False
        self._down_until = 0.0
        self.history = DatabaseHistory(self)
        self.provenance = DatabaseProvenance(self)

    def check(self) -> None:
        with self.connect():
            pass

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def connect(self, *, writing: bool = False) -> Iterator[Connection]:
        """Writers take turns, across replicas too. Incidents are rare, so one lock serves them all."""
        if time.monotonic() < self._down_until:
            raise OSError(errno.EIO, _UNREACHABLE)
        try:
            if not self._migrated:
                self._migrate()
            with self._open() as connection, connection.begin():
                if writing:
                    self._take_turn(connection)
                yield connection
        except (SQLAlchemyError, UnicodeError):  # their messages quote statements and addresses
            raise OSError(errno.EIO, "The database did not carry out the request") from None

    def _open(self) -> Connection:
        try:
            return self._engine.connect()
        except SQLAlchemyError:
            self._down_until = time.monotonic() + _REST_SECONDS
            raise OSError(errno.EIO, _UNREACHABLE) from None

    def _take_turn(self, connection: Connection) -> None:
        if self._is_sqlite:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{_WAIT_SECONDS}s'")
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_WRITERS_LOCK})")

    def _migrate(self) -> None:
        if self._is_sqlite:
            with locked(Path(str(self._engine.url.database))), self._open() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")  # readers then never wait
        with self._open() as connection, connection.begin():
            self._take_turn(connection)
            migrate(connection)
        self._migrated = True


class DatabaseHistory:
    def __init__(self, database: Database) -> None:
        self._database = database

    def look_up(self, identities: Collection[str] | None = None) -> Found:
        with self._database.connect() as connection:
            if identities is None:
                rows = connection.execute(select(SOURCES))
            else:
                rows = connection.execute(_BY_IDS, {"ids": [_id(name) for name in identities]})
            entries = {identity(entry.key): entry for entry in map(_entry, rows)}
        return Found(entries, complete=identities is None)

    def page(self, offset: int, limit: int) -> list[Entry]:
        query = select(SOURCES).order_by(SOURCES.c.name, SOURCES.c.id).offset(offset).limit(limit)
        with self._database.connect() as connection:
            return [_entry(row) for row in connection.execute(query)]

    def update(self, keys: Sequence[Name], change: Change) -> None:
        with self._database.connect(writing=True) as connection:
            for key in keys:
                row_id = _id(identity(key))
                row = connection.execute(_BY_IDS, {"ids": [row_id]}).first()
                changed = change(_entry(row) if row else Entry(key))
                if changed is None:
                    connection.execute(SOURCES.delete().where(SOURCES.c.id == row_id))
                elif row:
                    connection.execute(SOURCES.update().where(SOURCES.c.id == row_id), _columns(changed))
                else:
                    connection.execute(SOURCES.insert(), {"id": row_id, **_columns(changed)})


class DatabaseProvenance:
    def __init__(self, database: Database) -> None:
        self._database = database

    def append(self, record: dict[str, Any]) -> None:
        columns = {"reviewed_at": record["reviewed_at"], "scan_result": record["scan_result"], "record": record}
        with self._database.connect(writing=True) as connection:
            connection.execute(PROVENANCE.insert(), columns)


def _engine_for(address: str) -> Engine:
    try:
        url = make_url(address) if "://" in address else URL.create("sqlite", database=address)
    except (ArgumentError, ValueError):
        url = URL.create("unknown")
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        file = Path(str(url.database)).expanduser()
        url = URL.create("sqlite", database=str(file.parent.resolve() / file.name))
        return create_engine(url, connect_args={"timeout": _WAIT_SECONDS, "isolation_level": None})
    if url.get_backend_name() in ("postgres", "postgresql"):
        waits = {"connect_timeout": "2", "tcp_user_timeout": str(_WAIT_SECONDS * 1000)}
        url = url.set(drivername="postgresql+psycopg", query={**waits, **url.query})
        return create_engine(url, pool_pre_ping=True, pool_timeout=_WAIT_SECONDS)
    raise ConfigError("the database must be postgresql://user:password@host/name, sqlite:///path or a file's path")


def _id(name: str) -> str:
    return hashlib.sha256(name.encode(errors="surrogatepass")).hexdigest()


def _entry(row: Row[Any]) -> Entry:
    details = row.details
    return Entry(
        Name(row.name, Level(row.level)),
        row.first_flagged,
        row.last_flagged,
        row.incident_count,
        severities=tuple(details["severities"]),
        affected=tuple(details["affected"]),
        digests=tuple(details["digests"]),
        notes=details["notes"],
    )


def _columns(entry: Entry) -> dict[str, Any]:
    return {
        "name": entry.key.text,
        "level": entry.key.level.value,
        "first_flagged": entry.first,
        "last_flagged": entry.last,
        "incident_count": entry.count,
        "details": {name: getattr(entry, name) for name in ("severities", "affected", "digests", "notes")},
    }
