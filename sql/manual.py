"""The data dictionary as Markdown: `make docs` writes it to docs/reference/tables.md."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from splicesig.sql import dictionary

INTRODUCTION = """# Tables

`results/warehouse.duckdb` holds these tables. Query it with `splicesig sql STUDY "QUERY"`, or open it read-only in
any DuckDB client from 1.0 on; see [operations](operations.md#query). A number that cannot be computed is NULL, with
the reason in `note`. `subset` is `train`, `test` or `external`.

No two rows of a table agree in all the columns of its key, where NULL counts as a value. A result that repeats a key,
or lacks a value in a NOT NULL column, is refused when it is stored.

`make docs` writes this page from the definitions in `sql/`."""


def _paragraphs() -> Iterator[str]:
    yield INTRODUCTION
    yield "## Examples"
    yield "```sql\n" + "\n\n".join(f"-- {query.comment}\n{query.sql}" for query in dictionary.examples()) + "\n```"
    yield "## Views"
    yield _grid(("View", "Holds"), [(f"`{name}`", view.comment) for name, view in dictionary.views().items()])
    for topic, tables in groupby(dictionary.tables().values(), lambda table: table.topic):
        yield f"## {topic.replace('_', ': ', 1).replace('_', ' ').capitalize()}"
        for table in tables:
            yield f"### `{table.name}`\n\n{table.comment}"
            yield from (f"Key: {', '.join(f'`{column}`' for column in key)}." for key in table.keys)
            rows = [(f"`{c.name}`", c.type + " NOT NULL" * c.required, c.comment) for c in table.columns]
            yield _grid(("Column", "Type", "Holds"), rows)


def _grid(header: tuple[str, ...], rows: Sequence[tuple[str, ...]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def page() -> str:
    return "\n\n".join(_paragraphs())


if __name__ == "__main__":
    print(page())
