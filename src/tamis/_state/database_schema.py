"""The tables, and the steps that bring a database up to them."""

import errno
from collections.abc import Callable

from sqlalchemy import JSON, BigInteger, Column, Connection, Date, Integer, MetaData, String, Table, Text, select

_TABLES = MetaData()
VERSION = Table("tamis_schema", _TABLES, Column("version", Integer, primary_key=True, autoincrement=False))
SOURCES = Table(
    "tamis_sources",
    _TABLES,
    Column("id", String(64), primary_key=True),  # a digest of the identity, which may be too long to index
    Column("name", Text, nullable=False),
    Column("level", String(16), nullable=False),
    Column("first_flagged", Date),
    Column("last_flagged", Date),
    Column("incident_count", Integer, nullable=False),
    Column("details", JSON, nullable=False),
)
PROVENANCE = Table(
    "tamis_provenance",
    _TABLES,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("reviewed_at", String(40), nullable=False),
    Column("scan_result", String(16), nullable=False),
    Column("record", JSON, nullable=False),
)

# Step N leads to version N. Only append: before a table above changes, freeze its old form in the step that made it.
MIGRATIONS: list[Callable[[Connection], object]] = [SOURCES.create, PROVENANCE.create]


def migrate(connection: Connection) -> None:
    """Run inside one exclusive transaction, so that replicas may start together and a failed step leaves nothing."""
    VERSION.create(connection, checkfirst=True)
    reached = max(connection.scalars(select(VERSION.c.version)), default=0)
    if reached > len(MIGRATIONS):
        raise OSError(errno.EPROTO, "The database was set up by a newer version; upgrade this one")
    for version, step in enumerate(MIGRATIONS[reached:], reached + 1):
        step(connection)
        connection.execute(VERSION.insert().values(version=version))
