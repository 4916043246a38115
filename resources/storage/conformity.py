"""Holding an asset's rows to the data dictionary: its columns, types, NOT NULL and keys."""

from collections.abc import Mapping

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from splicesig.phrases import name_as_text
from splicesig.sql import dictionary

_ARROW = {
    "VARCHAR": pa.string(),
    "DOUBLE": pa.float64(),
    "FLOAT": pa.float32(),
    "INTEGER": pa.int32(),
    "BIGINT": pa.int64(),
    "BOOLEAN": pa.bool_(),
    "DATE": pa.date32(),
    "TIMESTAMP": pa.timestamp("us"),
}


def schema(name: str) -> pa.Schema:
    return pa.schema((column.name, _ARROW[column.type]) for column in dictionary.tables()[name].columns)


def conform(name: str, rows: pd.DataFrame, keys: Mapping[str, str | None] | None = None) -> pa.Table:
    """Return the rows with exactly the dictionary's columns and types. NaN and absent columns become NULL."""
    columns = {}
    for field in schema(name):
        if field.name not in rows:
            columns[field.name] = pa.repeat(pa.scalar((keys or {}).get(field.name), field.type), len(rows))
        elif rows[field.name].isna().all():
            columns[field.name] = pa.nulls(len(rows), field.type)
        else:
            columns[field.name] = _array(rows[field.name]).cast(field.type)
    extra = [column for column in rows if column not in columns]
    if extra and name != "samples":  # The one table whose columns depend on the study.
        raise ValueError(f"The table {name} has no column {extra}")
    for column_name in extra:
        kind = pa.float64() if pd.api.types.is_numeric_dtype(rows[column_name]) else pa.string()
        columns[column_name] = pa.array(rows[column_name], kind, from_pandas=True)
    return pa.table(columns)


def _array(column: pd.Series) -> pa.Array:
    try:
        return pa.array(column, from_pandas=True)
    except UnicodeEncodeError:  # It names a file whose name is not UTF-8.
        return pa.array(column.map(name_as_text, na_action="ignore"), from_pandas=True)


def enforce(name: str, rows: pa.Table) -> pa.Table:
    """Return the conformed rows, or raise ValueError if they break a NOT NULL or repeat a key."""
    table = dictionary.tables()[name]
    for column in table.columns:
        if column.required and (lacking := rows[column.name].null_count):
            raise ValueError(f"The table {name} needs `{column.name}`, which {lacking:,} of {len(rows):,} rows lack")
    for key in table.keys if len(rows) > 1 else ():
        groups = rows.group_by(list(key), use_threads=False).aggregate([([], "count_all")])
        if len(groups) < len(rows):
            repeated = groups.filter(pc.greater(groups["count_all"], 1)).select(key).slice(0, 1).to_pylist()[0]
            raise ValueError(f"The table {name} has more than one row for {repeated}")
    return rows
