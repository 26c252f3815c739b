"""Making and revoking keys. This blocks."""

import hashlib
import secrets
import time
from collections.abc import Collection
from fnmatch import fnmatchcase
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from tacit_ls.errors import TacitError
from tacit_ls.memory.team.people import Key, People
from tacit_ls.workspace.git_config import normalise_remote

Scope = Literal["models", "lessons", "maintain", "admin"]
PREFIX = "tacit_"

_MOST_OWN_KEYS = 50
_Text = Annotated[str, StringConstraints(max_length=200, pattern=r"^[^\p{C}]*$")]


class NewKey(BaseModel):
    """What is left out gets its default. A member's own key takes it from the key in use."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    name: _Text = ""
    label: _Text = ""
    scopes: list[Scope] | None = Field(default=None, min_length=1)
    tier: _Text | None = None
    repositories: list[_Text] | None = Field(default=None, max_length=100)
    days: float | None = Field(default=None, gt=0, le=36_500)


def may(key: Key, scope: Scope) -> bool:
    return scope in key.scopes or "admin" in key.scopes


def require(key: Key, scope: Scope) -> None:
    if not may(key, scope):
        raise TacitError(
            "forbidden", f"This key lacks the scope `{scope}`. Ask for one that has it."
        )


def reaches(key: Key, repository: str) -> bool:
    """`repository` is a normalised remote."""
    return any(fnmatchcase(repository.lower(), each) for each in key.repositories)


def digest_of(secret: str) -> str:
    """A key is 256 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def create_key(
    people: People, asked: NewKey, tiers: Collection[str], by: Key | None
) -> tuple[str, Key]:
    """`by` is None for the command line. The secret is given this once."""
    now = time.time()
    name = (asked.name or (by.name if by else "")).lower()
    if not name:
        raise TacitError("bad_request", "Say whose key it is: a user's name.")
    key = Key(
        id=secrets.token_hex(4),
        user="",
        name=name,
        label=asked.label,
        tier=asked.tier or "standard",
        scopes=tuple(dict.fromkeys(asked.scopes or ("models", "lessons"))),
        repositories=tuple(normalise_remote(each).lower() for each in asked.repositories or ["*"]),
        created=now,
        expires=now + asked.days * 86_400 if asked.days else None,
    )
    if by and not may(by, "admin"):
        key = _within(key, asked, by, people)
    if key.tier not in tiers:
        raise TacitError(
            "bad_request", f"There is no tier {key.tier!r}. Use one of {', '.join(tiers)}."
        )
    secret = f"{PREFIX}{key.id}_{secrets.token_hex(32)}"
    return secret, people.add_key(key, digest_of(secret), by.user if by else None)


def revoke_key(people: People, id: str, by: Key | None) -> None:
    key = people.key(id)
    if key is None or (by and by.user != key.user and not may(by, "admin")):
        raise TacitError("not_found", "There is no such key. List them for their ids.")
    people.revoke(id, by.user if by else None)


def _within(key: Key, asked: NewKey, own: Key, people: People) -> Key:
    """A member's new key can do no more than the one that they made it with."""
    scopes = tuple(asked.scopes or own.scopes)
    repositories = key.repositories if asked.repositories else own.repositories
    is_within = (
        key.name == own.name
        and set(scopes) <= set(own.scopes)
        and asked.tier in (None, own.tier)
        and all(_covers(own, each) for each in repositories)
    )
    if not is_within:
        raise TacitError("forbidden", "A new key cannot do more than yours. Ask an administrator.")
    if sum(not each.revoked for each in people.keys(own.user)) >= _MOST_OWN_KEYS:
        raise TacitError("forbidden", f"You have {_MOST_OWN_KEYS} keys. Revoke one first.")
    expires = min(filter(None, (key.expires, own.expires)), default=None)
    limits = {"scopes": scopes, "repositories": repositories, "tier": own.tier, "expires": expires}
    return key.model_copy(update=limits | {"parent": own.id})


def _covers(key: Key, pattern: str) -> bool:
    """Whether the key reaches all that `pattern` does. Two patterns are compared only as text."""
    if "*" in key.repositories or pattern in key.repositories:
        return True
    has_wildcards = any(each in pattern for each in "*?[")
    return not has_wildcards and reaches(key, pattern)
