"""How a shared lesson becomes the team's, and stops being so. The caller holds the turn."""

import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from tacit_ls.errors import TacitError
from tacit_ls.learning.given import Given
from tacit_ls.learning.ids import short_id
from tacit_ls.memory.team.ledger import LIVE, Ballot, Entry, Ledger
from tacit_ls.team.habits import Marks, agreed, overlap
from tacit_ls.team.lesson import Share, Verdict

_VOTES_NEEDED = 3
_MOST_VOTES_WEIGHED = 12


def share(ledger: Ledger, user: str, shared: Share) -> str:
    """Returns the id of the lesson that now stands for it."""
    repository = shared.repository
    replaced = _named(ledger, repository, shared.replaces) if shared.replaces else None
    opposed = [_named(ledger, repository, each) for each in shared.contradicts]
    entry = _entered(ledger, repository, shared.lesson, replaced)
    evidence = [each.model_dump() for each in shared.evidence]
    if ledger.vote(Ballot(entry.id, user, time.time(), evidence)):
        ledger.record(user, "shared", entry.id)
    # A maintainer may be reading it, so a later sharer cannot change what approving it retires.
    if replaced and replaced.id != entry.replaces:
        opposed.append(replaced)
    for other in opposed:
        if other.habit != entry.habit:
            ledger.oppose(entry.id, other.id, "contradicts")
    return _promoted(ledger, entry.habit, user) or entry.id


def decide(ledger: Ledger, user: str, entry: Entry, verdict: Verdict) -> None:
    if verdict in ("reject", "retire"):
        if entry.state in LIVE:
            _end(ledger, entry, user)
        return
    rivals = [each for _, _, each in ledger.rivals([entry.id]) if each.id != entry.replaces]
    active = next((each for each in rivals if each.state == "active"), None)
    if verdict == "approve" and active and entry.state != "active":
        raise TacitError(
            "conflict",
            f"This conflicts with the active lesson {active.id}. "
            "Settle it for this one, or reject this one.",
        )
    if verdict == "settle" and rivals:
        ledger.record(user, "settled", entry.id)
        for each in rivals:
            _end(ledger, each, user, entry.id)
    if entry.state != "active":
        _activate(ledger, entry, "approved", user)


def _entered(ledger: Ledger, repository: str, given: Given, replaced: Entry | None = None) -> Entry:
    # It starts with the id that members see on their own machines.
    id, now = given.id + short_id(repository), time.time()
    if known := ledger.get(id):
        return known
    marks, content = Marks.of(repository, given), given.model_dump(exclude_defaults=True)
    entry = Entry(
        id, repository, "proposed", str(given), content, marks.habit, marks.pattern, now, now
    )
    for other in ledger.for_the_same_code(marks.pattern):
        if other.habit != marks.habit and overlap(given, Given.model_validate(other.content)):
            ledger.oppose(id, other.id, "same pattern")
    for other in ledger.variants(marks.reverse):
        ledger.oppose(id, other.id, "reverse")
    if replaced:
        entry = replace(entry, replaces=replaced.id)
    ledger.add(entry)
    return entry


def _promoted(ledger: Ledger, habit: str, user: str) -> str | None:
    """Votes decide only a habit that nobody has decided, and that is against no other."""
    variants = {each.id: each for each in ledger.variants(habit)}
    replaced = (ledger.get(each.replaces) for each in variants.values() if each.replaces)
    if (
        any(each.state != "proposed" for each in variants.values())
        or any(each and each.state in LIVE and each.habit != habit for each in replaced)
        or ledger.rivals(variants)
    ):
        return None
    ballots = ledger.ballots(variants)[-_MOST_VOTES_WEIGHED:]
    groups = [each for each in combinations(ballots, _VOTES_NEEDED) if _is_a_quorum(each, user)]
    for group in sorted(groups, key=_how_many_variants):
        given = agreed([Given.model_validate(variants[each.lesson].content) for each in group])
        if given:
            entry = _entered(ledger, variants[group[0].lesson].repository, given)
            for each in group:
                ledger.vote(replace(each, lesson=entry.id))
            _activate(ledger, entry, "promoted", None)
            return entry.id
    return None


def _is_a_quorum(ballots: Sequence[Ballot], newest_voter: str) -> bool:
    """Those without the newest voter were weighed at an earlier vote."""
    voters = {each.user for each in ballots}
    return len(voters) == _VOTES_NEEDED and newest_voter in voters


def _how_many_variants(ballots: Sequence[Ballot]) -> int:
    return len({each.lesson for each in ballots})


def _activate(ledger: Ledger, entry: Entry, event: str, by: str | None) -> None:
    replaced = ledger.get(entry.replaces) if entry.replaces else None
    superseded = {each.id: each for each in [*ledger.variants(entry.habit), replaced] if each}
    for other in superseded.values():
        if other.id != entry.id and other.state in LIVE:
            ledger.move(other, "retired", "replaced", by, entry.id)
    ledger.move(entry, "active", event, by)


def _end(ledger: Ledger, entry: Entry, by: str, successor: str | None = None) -> None:
    state = "retired" if entry.state == "active" else "rejected"
    ledger.move(entry, state, state, by, successor)


def _named(ledger: Ledger, repository: str, id: str) -> Entry:
    found = [each for each in ledger.starting_with(id) if each.repository == repository]
    if len(found) != 1:
        message = f"{id!r} names no one lesson of this repository. `tacit team lessons` lists them."
        raise TacitError("not_found", message)
    return found[0]
