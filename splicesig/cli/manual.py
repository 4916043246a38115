"""Write docs/reference/commands.md from the command-line parser: `python -m splicesig.cli.manual`."""

from collections.abc import Iterator

from typer.core import TyperArgument, TyperGroup, TyperOption
from typer.main import get_command

from splicesig.cli.main import app

_INTRODUCTION = """\
# Commands

This page lists every command with its arguments and options, as `splicesig COMMAND --help` does. `make docs` generates
it from the command-line parser. The [guides](../guides/index.md) show the commands in use, and
[Operations](operations.md#commands) describes what they have in common. `splicesig --version` prints the version."""

Parameter = TyperArgument | TyperOption


def page() -> str:
    """Return the page as Markdown: a table of the commands, and then a section for each."""
    return "\n\n".join(_paragraphs())


def _paragraphs() -> Iterator[str]:
    group = get_command(app)
    assert isinstance(group, TyperGroup)
    yield _INTRODUCTION
    yield _table("Command", [(f"[`{name}`](#{name})", command.help or "") for name, command in group.commands.items()])
    for name, command in group.commands.items():
        parameters = [each for each in command.params if isinstance(each, Parameter)]
        yield f"## {name}"
        yield command.help or ""
        yield f"```sh\nsplicesig {name} {' '.join(_usage(parameters))}\n```"
        rows = [(f"`{_spelling(each)}`", meaning) for each in parameters if (meaning := _meaning(each))]
        if rows:
            yield _table("Argument or option", rows)


def _usage(parameters: list[Parameter]) -> Iterator[str]:
    """Yield the arguments and the required options, and one placeholder for all other options."""
    for parameter in parameters:
        if isinstance(parameter, TyperArgument):
            yield _placeholder(parameter) if parameter.required else f"[{_placeholder(parameter)}]"
        elif parameter.required:
            yield f"{parameter.opts[0]} {_placeholder(parameter)}"
    if any(isinstance(each, TyperOption) and not each.required for each in parameters):
        yield "[OPTIONS]"


def _placeholder(parameter: Parameter) -> str:
    """Return what stands for the parameter's value, such as FILE."""
    if parameter.type_descriptor.choices:
        return "CHOICE"
    if parameter.metavar:
        return parameter.metavar
    return "NUMBER" if isinstance(parameter.default, int | float) else str(parameter.name).upper()


def _spelling(parameter: Parameter) -> str:
    if isinstance(parameter, TyperArgument):
        return _placeholder(parameter)
    names = ", ".join([*parameter.opts, *parameter.secondary_opts])
    return names if parameter.is_flag else f"{names} {_placeholder(parameter)}"


def _meaning(parameter: Parameter) -> str:
    """Return the parameter's help, followed by its choices, its default and whether it can be repeated."""
    text, _, stated_default = (parameter.help or "").partition(" [default: ")
    sentences = [text]
    if choices := parameter.type_descriptor.choices:
        sentences.append(f"Choices: {', '.join(f'`{choice}`' for choice in choices)}.")
    if stated_default:
        sentences.append(f"Default: {stated_default.removesuffix(']')}.")
    elif parameter.default is True:
        sentences.append(f"Default: `{parameter.opts[0]}`.")
    elif parameter.default is not None and parameter.default is not False:
        sentences.append(f"Default: `{parameter.default}`.")
    if parameter.multiple:
        sentences.append("It can be given several times.")
    return " ".join(sentences).strip()


def _table(heading: str, rows: list[tuple[str, str]]) -> str:
    lines = [(heading, "Description"), ("---", "---"), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


if __name__ == "__main__":
    print(page())
