"""JMESPath, within limits: a short query can double its result at every step."""

import json
import re
import time
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.visitor import TreeInterpreter

from tacit_ls.errors import TacitError
from tacit_ls.text.tokens import clip

SECONDS = 5.0
_LARGEST = 10_000_000


def answer(query: str, data: Any, room: int) -> str:
    # Models bring the first characters of jq and JSONPath along.
    query = re.sub(r"^\$?\.?", "", query.strip()) or "@"
    try:
        found = _Bounded().visit(jmespath.compile(query).parsed, data)
        text = _start_of(found, room * 3)
    except (JMESPathError, ValueError, TypeError, ArithmeticError, RecursionError) as error:
        # A type error quotes the whole value.
        said = re.sub(r"(?s) for value: .*(?=, expected one of)", "", str(error))
        raise TacitError(
            "bad_query", f'{said}\nWrite JMESPath, such as items[0].name or "a-key".b.'
        ) from None
    if found is None:
        return f"null{_outline(data, room)}"
    if (shown := clip(text, room * 2 // 3)) != text:
        return f"{shown}\nThere is more. Narrow the query.{_outline(found, room)}"
    return text


class _Bounded(TreeInterpreter):
    def __init__(self) -> None:
        super().__init__()
        self._deadline = time.monotonic() + SECONDS

    def visit(self, node: Any, *args: Any, **kwargs: Any) -> Any:
        found = super().visit(node, *args, **kwargs)
        self._require(len(found) if isinstance(found, list | str) else 0)
        return found

    def visit_function_expression(self, node: Any, value: Any) -> Any:
        given = [self.visit(each, value) for each in node["children"]]
        match node["value"], given:
            case "to_string", [whole]:
                self._require(len(_start_of(whole, _LARGEST)))
            case "join", [str() as glue, list() as parts]:
                self._require(sum(len(glue) + len(each) for each in parts if isinstance(each, str)))
        literals = [{"type": "literal", "value": each} for each in given]
        return super().visit_function_expression(node | {"children": literals}, value)

    def _require(self, size: int) -> None:
        if size > _LARGEST or time.monotonic() > self._deadline:
            raise TacitError("too_large", "That query takes too much work. Write a narrower one.")


def _start_of(value: Any, characters: int) -> str:
    """Whole values, until they pass that length."""
    pieces = []
    for piece in json.JSONEncoder(ensure_ascii=False).iterencode(value):
        pieces.append(piece)
        if (characters := characters - len(piece)) < 0:
            break
    # An escape in the file may stand for half of a surrogate pair.
    return "".join(pieces).encode(errors="backslashreplace").decode()


def _outline(value: Any, room: int) -> str:
    if isinstance(value, dict):
        return f"\nIt is an object with the keys {clip(_start_of([*value], room), room // 5)}"
    return f"\nIt is a list of {len(value)}: try [0] or [0:10]." if isinstance(value, list) else ""
