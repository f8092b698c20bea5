"""The schema, and how to reach a database that has it."""

import time
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError, OperationalError

from hookwright import ConfigError

VERSION = 1
_PATIENCE = 30  # seconds to wait for a server, or for another run's lock

# Each row's `data` is its model as JSON. The other columns repeat what is worth querying.
metadata = sa.MetaData()
schema = sa.Table("hookwright_schema", metadata, sa.Column("version", sa.Integer, nullable=False))
runs = sa.Table(
    "hookwright_runs",
    metadata,
    sa.Column("run_id", sa.Text, primary_key=True),
    sa.Column("suite_name", sa.Text, nullable=False, index=True),
    sa.Column("started_at", sa.DateTime(timezone=True), nullable=False),
    sa.Column("finished_at", sa.DateTime(timezone=True)),
    sa.Column("data", sa.Text, nullable=False),
)
results = sa.Table(
    "hookwright_results",
    metadata,
    sa.Column("run_id", sa.Text, primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("verdict", sa.Text, nullable=False),
    sa.Column("score", sa.Float, nullable=False),
    sa.Column("trace_id", sa.Text),
    sa.Column("data", sa.Text, nullable=False),
)
traces = sa.Table(
    "hookwright_traces",
    metadata,
    # An adapter may choose its own ids, and one run must not overwrite another's traces.
    sa.Column("trace_id", sa.Text, primary_key=True),
    sa.Column("run_id", sa.Text, primary_key=True),
    sa.Column("agent_name", sa.Text, nullable=False),
    sa.Column("model", sa.Text),
    sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
    sa.Column("data", sa.Text, nullable=False),
)


def parse_url(location: str, folder: Path) -> sa.URL:
    """The URL for a SQLite file or a database URL. No message quotes it: it may hold a password."""
    try:
        url = sa.make_url(location) if "://" in location else sa.URL.create("sqlite")
    except (ArgumentError, ValueError):
        url = None
    # With a bare @ in the password, its second half would be taken for the host, and be shown.
    if url is None or (url.host and location.count("@") > 1):
        raise ConfigError(
            "The storage URL is malformed. Write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
            "with %40 for an @ in the password."
        )
    if url.drivername in ("postgres", "postgresql", "postgresql+psycopg"):
        return url.set(drivername="postgresql+psycopg")
    if url.drivername != "sqlite":
        raise ConfigError(f"Storage URLs start with postgresql or sqlite, not `{url.drivername}`.")
    file = url.database if "://" in location else location
    if not file or url.host or file == ":memory:":
        raise ConfigError("The storage URL names no file. Write sqlite:///runs.db, or runs.db.")
    return url.set(database=str(folder / Path(file).expanduser()))


def connect(url: sa.URL) -> sa.Connection:
    """A connection to the database, which is given the schema if it has none."""
    sqlite = url.drivername == "sqlite"
    if sqlite:
        Path(str(url.database)).parent.mkdir(parents=True, exist_ok=True)
    arguments = (
        {"timeout": _PATIENCE, "check_same_thread": False}
        if sqlite
        else {"connect_timeout": url.query.get("connect_timeout", _PATIENCE)}
    )
    engine = sa.create_engine(
        url, connect_args=arguments, poolclass=sa.NullPool, hide_parameters=True
    )
    connection = engine.connect()
    try:
        # Two first runs would both create the tables, so they take turns.
        if sqlite:
            _use_write_ahead_log(connection)
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.exec_driver_sql("SELECT pg_advisory_xact_lock(hashtext('hookwright'))")
        _ensure_schema(connection)
        connection.commit()
    except BaseException:
        connection.close()
        raise
    return connection


def _use_write_ahead_log(connection: sa.Connection) -> None:
    """Make commits cheap, and safe from a killed process."""
    deadline = time.monotonic() + _PATIENCE
    while True:
        try:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            break
        except OperationalError as error:
            # This one statement may give up at once instead of waiting for a lock.
            if "locked" not in str(error.orig) or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
    connection.exec_driver_sql("PRAGMA synchronous = NORMAL")


def _ensure_schema(connection: sa.Connection) -> None:
    if not sa.inspect(connection).has_table(schema.name):
        metadata.create_all(connection, checkfirst=False)
        connection.execute(schema.insert().values(version=VERSION))
    found = connection.scalar(sa.select(schema.c.version))
    if found != VERSION:
        raise ConfigError(
            f"The database has schema version {found}, and this hookwright knows only {VERSION}. "
            "Upgrade hookwright, or choose another database."
        )
