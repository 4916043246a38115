"""A program's steps and data, spelt in R and in JavaScript. Users' text only ever becomes a quoted string."""

import ast
import textwrap
from collections.abc import Mapping
from typing import Any

_OPERATORS = {ast.Add: "plus", ast.Sub: "minus", ast.Mult: "times", ast.Div: "over", ast.Pow: "to_the"}


def r_step(name: str, expression: str) -> str:
    """R's arithmetic takes vectors as it is."""
    return f"{name} <- {ast.unparse(ast.parse(expression, mode='eval'))}"


def js_step(name: str, expression: str) -> str:
    return f"const {name} = {ast.unparse(_AsCalls().visit(ast.parse(expression, mode='eval')))};"


class _AsCalls(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        return ast.Call(ast.Name(_OPERATORS[type(node.op)]), [self.visit(node.left), self.visit(node.right)], [])


def r_value(value: Any, indent: int = 0) -> str:
    """A mapping becomes a list with names, a list of plain values a vector, and any other list a list."""
    if isinstance(value, str):
        return (
            '"' + "".join(c if c.isascii() and c.isprintable() and c not in '"\\' else _escaped(c) for c in value) + '"'
        )
    if not isinstance(value, Mapping | list | tuple):
        return "NA_real_" if value is None else repr(float(value))
    if not value:
        return "numeric(0)"
    margin = " " * (indent + 2)
    if isinstance(value, Mapping):  # Its keys are ours.
        lines = [f"{margin}{key} = {r_value(own, indent + 2)}" for key, own in value.items()]
    elif any(isinstance(each, Mapping | list | tuple) for each in value):
        lines = [margin + r_value(each, indent + 2) for each in value]
    else:
        items = ", ".join(r_value(each).replace(" ", "\0") for each in value)  # No line may break inside a string.
        wrapped = textwrap.wrap(items, 110, break_long_words=False, break_on_hyphens=False)
        return "c(" + f"\n{margin}".join(wrapped).replace("\0", " ") + ")"
    return "list(\n" + ",\n".join(lines) + "\n" + " " * indent + ")"


def _escaped(character: str) -> str:
    return f"\\U{{{ord(character) or 0xFFFD:x}}}"
