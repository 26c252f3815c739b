"""Lessons with who shared them, on what evidence, and what they are against."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict

from tacit_ls.memory.team.ledger import LIVE, Entry, Ledger
from tacit_ls.team.lesson import TeamLesson


def described(ledger: Ledger, entries: Sequence[Entry]) -> list[TeamLesson]:
    ballots = ledger.ballots([each.id for each in entries])
    names = ledger.names(
        {*(each.user for each in ballots), *(each.decided_by or "" for each in entries)}
    )
    votes, conflicts = defaultdict(list), defaultdict(list)
    for ballot in ballots:
        votes[ballot.lesson].append(asdict(ballot) | {"user": names.get(ballot.user, "")})
    for id, reason, other in ledger.rivals([each.id for each in entries if each.state in LIVE]):
        conflicts[id].append(asdict(other) | {"reason": reason})
    return [
        TeamLesson.model_validate(
            asdict(each)
            | {
                "kind": "note" if "note" in each.content else "rewrite",
                "lesson": each.content,
                "decided_by": names.get(each.decided_by or ""),
                "votes": votes[each.id],
                "conflicts": conflicts[each.id],
            }
        )
        for each in entries
    ]
