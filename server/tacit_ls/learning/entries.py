"""What learning keeps in the Index, and the marks that it finds each by."""

from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import TypeAdapter

from tacit_ls.learning.ids import mark
from tacit_ls.privacy.mask import PLACEHOLDER
from tacit_ls.text.document import split_lines
from tacit_ls.text.likeness import essence

EPISODE = "episode"
REWRITE = "rewrite"
CONVENTION = "convention"
RECALLABLE = "recallable"
REJECTION = "rejection"
DECISION = "decision"
ATTEMPT = "attempt"
PROCEDURE = "procedure"

CORRECTED = mark("corrected")
DECISIONS = ("noted", "proposed", "approved", "muted", "unmuted", "excluded", "announced")
"""The kinds of Observation that say what was done to a lesson."""

Body = TypeVar("Body")
_ADAPTERS: dict[type, TypeAdapter[Any]] = {}


@dataclass(frozen=True)
class Decision:
    kind: str
    id: str
    """The Observation's."""
    lesson: str
    details: dict[str, Any]


def encode(body: object) -> str:
    return _adapter(type(body)).dump_json(body, exclude_defaults=True).decode()


def decode(kind: type[Body], text: str) -> Body:
    body: Body = _adapter(kind).validate_json(text)
    return body


def _adapter(kind: type) -> TypeAdapter[Any]:
    if kind not in _ADAPTERS:
        _ADAPTERS[kind] = TypeAdapter(kind)
    return _ADAPTERS[kind]


def token_mark(language: str, token: str) -> str:
    return mark("token", language, token)


def used_mark(lesson: str) -> str:
    return mark("used", lesson)


def word_mark(language: str, word: str) -> str:
    """Notes have no language."""
    return mark("word", language, word)


def plain(text: str) -> str:
    """Without its layout, and without the numbers of placeholders, which vary."""
    return PLACEHOLDER.sub("__SECRET__", "\n".join(essence(split_lines(text))))


def request_key(path: str, target: str, instruction: str) -> str:
    return mark(path, plain(target), " ".join(plain(instruction).lower().split()))
