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
from tacit_ls.workspace.git import normalise_remote

Scope = Literal["models", "lessons", "maintain", "admin"]
PREFIX = "tacit_"

_MOST_OWN_KEYS = 50
_Text = Annotated[str, StringConstraints(max_length=200, pattern=r"^[^\p{C}]*$")]


class NewKey(BaseModel):
    """What is left out is the usual, or for a member's own key as the one that they are using."""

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
    now, name = time.time(), (asked.name or (by.name if by else "")).lower()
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
        expires=asked.days and now + asked.days * 86_400,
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
    is_narrower = "*" in own.repositories or all(
        each in own.repositories or (not {*"*?["} & {*each} and reaches(own, each))
        for each in repositories
    )
    if not (key.name == own.name and {*scopes} <= {*own.scopes} and is_narrower) or (
        asked.tier not in (None, own.tier)
    ):
        raise TacitError("forbidden", "A new key cannot do more than yours. Ask an administrator.")
    if sum(not each.revoked for each in people.keys(own.user)) >= _MOST_OWN_KEYS:
        raise TacitError("forbidden", f"You have {_MOST_OWN_KEYS} keys. Revoke one first.")
    expires = min(filter(None, (key.expires, own.expires)), default=None)
    limits = {"scopes": scopes, "repositories": repositories, "tier": own.tier, "expires": expires}
    return key.model_copy(update=limits | {"parent": own.id})
