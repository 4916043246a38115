"""Dagster's SQLite event log, in its own format, for a process that makes many short runs."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Self

import sqlalchemy
from dagster._core.storage.event_log.sqlite.sqlite_event_log import INDEX_SHARD_NAME, SqliteEventLogStorage
from sqlalchemy.engine import Connection, Engine
from sqlalchemy.pool import StaticPool

_BUSY_SECONDS = 30


class QuickEventLog(SqliteEventLogStorage):
    """Dagster connects anew for each event, and builds each run's database table by table.

    That took most of a small study's time. This keeps the connections open, and copies an empty database.
    """

    def __init__(self, base_dir: str, inst_data: Any = None) -> None:
        self._engines: dict[str, Engine] = {}
        self._empty: bytes | None = None
        super().__init__(base_dir, inst_data)

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> Self:
        return cls(inst_data=inst_data, **config_value)

    @contextmanager
    def _connect(self, shard: str) -> Iterator[Connection]:
        with self._db_lock:
            if shard not in self._engines:
                self._close(keep=INDEX_SHARD_NAME)  # Runs come one after another.
                self._engines[shard] = self._open(shard)
            with self._engines[shard].begin() as connection:
                yield connection

    def _open(self, shard: str) -> Engine:
        path = Path(self.path_for_shard(shard))
        is_new = not path.exists()
        if is_new and self._empty:
            path.write_bytes(self._empty)
        elif is_new or shard == INDEX_SHARD_NAME:
            self._initdb(sqlalchemy.create_engine(self.conn_string_for_shard(shard), poolclass=sqlalchemy.NullPool))
            if is_new:
                with closing(sqlite3.connect(path)) as database:
                    self._empty = database.serialize()
        arguments = {"timeout": _BUSY_SECONDS, "check_same_thread": False}
        engine = sqlalchemy.create_engine(
            self.conn_string_for_shard(shard), poolclass=StaticPool, connect_args=arguments
        )
        with engine.connect() as connection:
            # With a write-ahead log, a power cut can then lose the last events, but damages nothing.
            connection.exec_driver_sql("PRAGMA synchronous = NORMAL")
        return engine

    def _close(self, keep: str | None = None) -> None:
        for shard in [shard for shard in self._engines if shard != keep]:
            self._engines.pop(shard).dispose()

    def dispose(self) -> None:
        self._close()
        super().dispose()
