"""Whether a change breaks a file's syntax."""

import ast
import json
import re
import tomllib
import warnings
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from tacit_ls.syntax.languages import PYTHON
from tacit_ls.syntax.outline import Outline
from tacit_ls.syntax.source import Source
from tacit_ls.text.bounds import is_dense_data
from tacit_ls.text.document import Span, join_lines
from tacit_ls.text.edits import common_edges
from tacit_ls.text.indent import indent_of

# Syntax that the project's Python may have although the one running Tacit does not.
_NEWER_PYTHON = re.compile(
    r"^\s*(?:type \w+|(?:async )?(?:def|class) \w+\[|except\*? [\w.]+,|lazy )|\bt[\"']"
    r"|\bf([\"']).*\{[^{}]*(?:\1|\\)[^{}]*\}.*\1"
)
_PIECE_LINES = 1000
_DEFINITION = ("def ", "async def ", "class ", "@")
_JSON_WITH_COMMENTS = re.compile(r"(?:[jt]sconfig.*|\.vscode/.*|devcontainer|eslintrc)\.json$")


def added_error(source: Source, after: Sequence[str]) -> str | None:
    """A description of a syntax error that `after` has and `source` has not."""
    strict = _python_error if source.language is PYTHON else _DATA_FORMATS.get(source.extension)
    if strict and not _JSON_WITH_COMMENTS.search(source.name):
        if (error := strict(after)) is None:
            return None
        if strict(source.lines) is None and not _may_be_newer_python(source, after, error[0]):
            return _describe(after, *error)

    head, tail = common_edges(source.lines, after)
    was, now = Span(head, len(source.lines) - tail), Span(head, len(after) - tail)
    old, new = source.outline, Outline(after, source.language)
    if len(new.errors) > len(old.errors):
        return _describe(after, min(new.errors, key=lambda line: abs(line - head)), "syntax error")
    if len(new.errors) < len(old.errors) or (not old.errors and source.language is not PYTHON):
        return None
    return _error_in_a_sound_part(old, new, was, now)


def _error_in_a_sound_part(old: Outline, new: Outline, was: Span, now: Span) -> str | None:
    """In a file that is broken elsewhere one error can hide another, so check the part alone."""
    holders = [definition.code for definition in old.around(was)]
    for part in filter(None, [*holders, was]):
        if _fragment_error(old, part) is None:
            grown = Span(part.start, part.end + len(now) - len(was))
            error = _fragment_error(new, grown)
            return error and _describe(new.lines, grown.start + error[0], error[1])
    return None


def _fragment_error(outline: Outline, part: Span) -> tuple[int, str] | None:
    fragment = Outline.of_fragment(part.of(outline.lines), outline.language)
    if fragment.errors:
        return max(fragment.errors[0], 0), "syntax error"
    if outline.language is PYTHON:
        error = _python_error(fragment.lines)
        if error and "indent" in error[1]:
            return error
    return None


def _python_error(lines: Sequence[str]) -> tuple[int, str] | None:
    """The grammar accepts any indentation and Python 2's `print`, so we ask Python as well."""
    # `0,` can stand for a statement, and for items between brackets.
    lines = [f"{indent_of(each)}0," if is_dense_data(each) else each for each in lines]
    for start, end in pairwise([0, *_cuts(lines), len(lines)]):
        if _compile_error(lines[start:end]):
            # The cut may be inside a string, so all the rest decides, at its own line numbers.
            return _compile_error([*[""] * start, *lines[start:]])
    return None


def _cuts(lines: Sequence[str]) -> Iterator[int]:
    """Compiling takes a hundred times the text's size, so a long file is done in pieces."""
    last = 0
    for number, line in enumerate(lines):
        if number - last >= _PIECE_LINES and line.startswith(_DEFINITION) and not lines[number - 1]:
            last = number
            yield number


def _compile_error(lines: Sequence[str]) -> tuple[int, str] | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
            compile(_text_of(lines), "<edit>", "exec", flags, dont_inherit=True)
    except SyntaxError as error:
        return (error.lineno or 1) - 1, error.msg
    except (ValueError, RecursionError, MemoryError):
        return 0, "it cannot be compiled"
    return None


def _text_of(lines: Sequence[str]) -> str:
    return join_lines(lines).removeprefix("\ufeff")


def _may_be_newer_python(source: Source, after: Sequence[str], line: int) -> bool:
    return source.language is PYTHON and bool(_NEWER_PYTHON.search("".join(after[line : line + 1])))


def _data_error(load: Callable[[str], object]) -> Callable[[Sequence[str]], tuple[int, str] | None]:
    def check(lines: Sequence[str]) -> tuple[int, str] | None:
        try:
            load(_text_of(lines))
        except (ValueError, RecursionError) as error:
            line = re.search(r"line (\d+)", str(error))
            return int(line[1]) - 1 if line else 0, re.split(r":| \(at ", str(error))[0]
        return None

    return check


_DATA_FORMATS = {"json": _data_error(json.loads), "toml": _data_error(tomllib.loads)}


def _describe(lines: Sequence[str], line: int, what: str) -> str:
    return f"line {min(line + 1, len(lines))}: {what}"
