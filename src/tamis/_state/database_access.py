"""The way into the database, whose libraries are an extra."""

from typing import TYPE_CHECKING

from tamis._errors import TamisError

if TYPE_CHECKING:
    from tamis._state.database import Database


def open_database(url: str | None) -> "Database":
    """Nothing connects until the first use. With no URL it is a SQLite file in the user's state folder."""
    try:
        from tamis._state.database import Database

        return Database(url)
    except ModuleNotFoundError:
        raise TamisError("a database needs an extra: pip install 'tamis[server]'") from None
