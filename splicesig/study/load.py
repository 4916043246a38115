"""Reading `study.yaml`."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from splicesig.errors import InputError
from splicesig.io.formats.text import open_text
from splicesig.settings import Settings, explain
from splicesig.signature.file import read_signature
from splicesig.study.clinical import Clinical
from splicesig.study.cohort import Cohort
from splicesig.study.signature import SignatureSpec
from splicesig.study.study import Study

MAX_BYTES = 1 << 20
MAX_VALUES = 100_000
_TAG = "tag:yaml.org,2002:"
_UNKNOWN_KEY = re.compile(r"unknown key '(\w+)'.*")
_HOMES: dict[type[Settings], str] = {
    Study: "at the top level, with no indent",
    Cohort: "directly under a cohort",
    Clinical: "under a cohort's `clinical`",
    SignatureSpec: "under a signature's name",
}
_YAML_HINTS = {
    "'\\t'": " Indent with spaces, not tabs.",
    "mapping values": " Check this line's indent, and put quotes around a value that holds a colon.",
    "<block end>": " Check this line's indent.",
}


class _Loader(yaml.SafeLoader):
    """Safe YAML in which `no`, `007`, `1:30` and `2020-01-01` stay text, and a key may not repeat."""

    # YAML 1.2 is not enough: its parsers read the batch `010` as 10 and the plate `1E5` as 100000.0. ruamel.yaml
    # also makes dates of text, and py-yaml12 lets a repeated key win and ignores `<<`.

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [(tag, pattern) for tag, pattern in resolvers if tag in (f"{_TAG}null", f"{_TAG}merge")]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.tag != f"{_TAG}merge":
                if key.value in seen:
                    problem = f"'{key.value}' is given twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
                key.tag = f"{_TAG}str"
        return node


for _kind, _pattern, _first in (
    ("bool", r"true|True|TRUE|false|False|FALSE", "tTfF"),
    ("int", r"[-+]?(0|[1-9]\d*)", "+-0123456789"),
    ("float", r"[-+]?((\d+\.\d*|\.\d+)([eE][-+]?\d+)?|\d+[eE][-+]\d+)", "+-.0123456789"),
):
    _Loader.add_implicit_resolver(_TAG + _kind, re.compile(f"^(?:{_pattern})$"), list(_first))


def load_study(path: Path) -> Study:
    """The study in this file, with its paths resolved."""
    try:
        study = Study.model_validate(_parse(path), context={"folder": path.parent})
    except ValidationError as error:
        raise InputError(f"{path}: {_UNKNOWN_KEY.sub(_with_home, explain(error))}") from None
    signatures = {name: _with_file_facts(spec) for name, spec in study.signatures.items()}
    return study.model_copy(update={"signatures": signatures})


def _with_home(unknown: re.Match[str]) -> str:
    """A key that is known elsewhere is wrongly indented, not misspelt."""
    homes = [home for model, home in _HOMES.items() if unknown[1] in model.model_fields]
    return f"unknown key '{unknown[1]}' here. It goes {', or '.join(homes)}." if homes else unknown[0]


def _parse(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(f"There is no {path}. `splicesig init FILE...` writes one from your files.")
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise InputError(f"{path}: is no study file. Name a study's folder, or write one with `splicesig init`.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: a study file may be {MAX_BYTES >> 20} MB at most.")
    with open_text(path) as file:
        # Text that was copied from a web page is indented with no-break spaces.
        text = file.read(MAX_BYTES).replace("\N{NO-BREAK SPACE}", " ")
    try:
        loader = _Loader(text)
        root = loader.get_single_node()
        if not isinstance(root, yaml.MappingNode):
            raise InputError(f"{path}: expected settings such as `cohorts:`, one to a line.")
        _refuse_expansion(root, path)
        return dict(loader.construct_document(root))
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = next((hint for sign, hint in _YAML_HINTS.items() if sign in str(error.problem)), "")
        raise InputError(f"{path}{line}: {error.problem}.{hint}") from None
    except yaml.reader.ReaderError as error:
        raise InputError(f"{path}: character {error.position + 1} is a control character.") from None
    except InputError:
        raise
    except (ValueError, KeyError, AttributeError, IndexError) as error:
        raise InputError(f"{path}: a value does not fit the tag (!!) in front of it.") from error
    except RecursionError:
        raise InputError(f"{path}: is nested too deeply.") from None


def _refuse_expansion(root: yaml.Node, path: Path) -> None:
    """A few aliases of aliases can stand for billions of values."""
    waiting = [root]
    for _ in range(MAX_VALUES):
        if not waiting:
            return
        node = waiting.pop()
        if isinstance(node, yaml.MappingNode):
            waiting += [value for _, value in node.value]
        elif isinstance(node, yaml.SequenceNode):
            waiting += node.value
    raise InputError(f"{path}: a study file may hold {MAX_VALUES:,} values at most, aliases included.")


def _with_file_facts(spec: SignatureSpec) -> SignatureSpec:
    """A signature file knows its assay and label. If it cannot be read, its own asset says so."""
    if spec.file:
        with suppress(InputError):
            locked = read_signature(spec.file)
            facts = {"assay": locked.assay}
            if locked.label and not spec.label:
                return spec.model_copy(update=facts | {"label": locked.label, "positive": locked.positive})
            return spec.model_copy(update=facts)
    return spec
