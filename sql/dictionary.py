"""The data dictionary: each table and column is described once, in `tables/*.sql`.

DuckDB executes those files, and its catalog gives the columns, types and constraints. The comment above a statement
says what one row is, and the comment after a column what it holds. The warehouse's comments, Dagster's schemas and the
docs are all made from these.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise, takewhile
from pathlib import Path

import duckdb

FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    comment: str
    required: bool = False
    """Declared NOT NULL, or part of the primary key."""


@dataclass(frozen=True)
class Table:
    name: str
    comment: str
    columns: tuple[Column, ...]
    topic: str
    keys: tuple[tuple[str, ...], ...] = ()
    """The columns of its PRIMARY KEY and of each UNIQUE. Unlike in SQL, two NULLs count as the same value."""


@dataclass(frozen=True)
class Query:
    comment: str
    sql: str


@dataclass(frozen=True)
class Token:
    text: str
    kind: str
    """keyword, identifier, operator, comment, string_const or numeric_const."""
    line: int


def tokens(sql: str) -> Iterator[Token]:
    """The SQL as DuckDB's own tokenizer splits it. A quoted name loses its quotes."""
    encoded, line = sql.encode(), 0
    for (start, kind), (end, _) in pairwise([*duckdb.tokenize(sql), (len(encoded), None)]):
        text = encoded[start:end].decode()
        name = kind.name if kind else ""
        yield Token(text.strip().strip('"') if name == "identifier" else text.strip(), name, line)
        line += text.count("\n")


@dataclass(frozen=True)
class _Commented:
    """A statement's comments, which the catalog does not keep."""

    above: str
    creates: str
    """The name that follows TABLE or VIEW."""
    beside: dict[str, str]
    """The comment that ends a line, by the line's first word."""

    @classmethod
    def of(cls, statement: str) -> "_Commented":
        found, first = list(tokens(statement)), dict[int, str]()
        for token in found:
            first.setdefault(token.line, token.text)
        above = " ".join(map(_prose, takewhile(lambda token: token.kind == "comment", found)))
        words = [token.text for token in found if token.kind != "comment"]
        names = (name for word, name in pairwise(words) if word.upper() in ("TABLE", "VIEW"))
        beside = {first[token.line]: _prose(token) for token in found if token.kind == "comment"}
        return cls(above, next(names, "") if words[0].upper() == "CREATE" else "", beside)


def _prose(comment: Token) -> str:
    return comment.text.removeprefix("--").strip()


@cache
def tables() -> dict[str, Table]:
    """Every table by name, in the order of the files."""
    created: dict[str, tuple[Path, _Commented]] = {}
    with duckdb.connect(config={"threads": 1}) as database:
        database.execute("BEGIN")
        for path in sorted(FOLDER.glob("tables/*.sql")):
            try:
                for statement in database.extract_statements(path.read_text(encoding="utf-8")):
                    database.execute(statement)
                    if (commented := _Commented.of(statement.query)).creates:
                        created[commented.creates] = path, commented
            except duckdb.Error as error:
                raise ValueError(f"{path}: {error}") from None
        columns = _by_table(database, "column_name, data_type, is_nullable", "duckdb_columns()", "column_index")
        constraints = _by_table(
            database, "constraint_type, constraint_column_names", "duckdb_constraints()", "constraint_index"
        )
    return {name: _table(name, *source, columns[name], constraints[name]) for name, source in created.items()}


def _by_table(database: duckdb.DuckDBPyConnection, fields: str, catalog: str, order: str) -> dict[str, list[tuple]]:
    found = defaultdict(list)
    query = f"SELECT table_name, {fields} FROM {catalog} WHERE database_name = 'memory' ORDER BY {order}"
    for name, *row in database.execute(query).fetchall():
        found[name].append(tuple(row))
    return found


def _table(name: str, path: Path, comments: _Commented, columns: list[tuple], constraints: list[tuple]) -> Table:
    if not comments.above or not columns:
        raise ValueError(f"{path}: write `CREATE TABLE {name} (...)` below a comment that says what one row is.")
    if bare := [column for column, *_ in columns if not comments.beside.get(column)]:
        raise ValueError(f"{path}: {name}.{bare[0]} needs a line of its own that ends in a comment.")
    if others := {kind for kind, _ in constraints} - {"NOT NULL", "PRIMARY KEY", "UNIQUE"}:
        raise ValueError(f"{path}: {name} has a {others.pop()}, but only keys and NOT NULL are enforced.")
    return Table(
        name,
        comments.above,
        tuple(Column(column, kind, comments.beside[column], not nullable) for column, kind, nullable in columns),
        path.stem,
        tuple(tuple(names) for kind, names in constraints if kind != "NOT NULL"),
    )


def _statements(file: str) -> Iterator[tuple[_Commented, Query]]:
    for statement in duckdb.extract_statements((FOLDER / file).read_text(encoding="utf-8")):
        commented, lines = _Commented.of(statement.query), statement.query.strip().splitlines()
        first = next(token.line for token in tokens("\n".join(lines)) if token.kind != "comment")
        yield commented, Query(commented.above, "\n".join(lines[first:]))


@cache
def views() -> dict[str, Query]:
    return {commented.creates: query for commented, query in _statements("views.sql")}


def examples() -> list[Query]:
    return [query for _, query in _statements("examples.sql")]


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    """For the statements that take no parameters: comments, views and ATTACH."""
    return "'" + text.replace("'", "''") + "'"
