"""What the agent's commands teach: one that worked in three tasks, or failed in the last two."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from tacit_ls.learning.entries import ATTEMPT, PROCEDURE, decode, encode
from tacit_ls.learning.ids import mark, short_id
from tacit_ls.memory.index import Entries
from tacit_ls.memory.observation import Observation
from tacit_ls.privacy.mask import PLACEHOLDER

_SUCCESSES, _FAILURES = 3, 2
_LATEST = 20
_LONGEST_COMMAND = 200
# That these work, or find nothing, says nothing about a project.
_ONLY_LOOK = ("cat", "find", "grep", "head", "ls", "pwd", "tail", "wc", "which")
_WHY = {None: "it ran out of time", 126: "it cannot be run", 127: "the program was not found"}


@dataclass(frozen=True)
class Attempt:
    """How a command last ended in one task. Tests that fail and then pass have worked."""

    task: str
    code: int | None


@dataclass(frozen=True)
class Procedure:
    id: str
    text: str
    """It never quotes a command's output, which the repository could have worded."""
    evidence: tuple[str, ...]


def take(entries: Entries, seen: Observation) -> bool:
    """Whether a task's end had any command to tell of."""
    exits, task = seen.details.get("commands"), seen.detail("task") or seen.id
    if not isinstance(exits, dict):
        return False
    attempts = {
        " ".join(command.split()): Attempt(task, code)
        for command, code in exits.items()
        if (code is None or isinstance(code, int)) and _is_worth_learning(command)
    }
    for command, attempt in attempts.items():
        key = mark("command", command)
        entries.add(ATTEMPT, key, task, seen.timestamp, encode(attempt), [key])
        latest = entries.marked([key], _LATEST)
        entries.drop(PROCEDURE, key)
        if found := procedure(command, [decode(Attempt, each.body) for each in latest]):
            entries.add(PROCEDURE, found.id, key, latest[0].time, encode(found))
    return bool(attempts)


def procedure(command: str, attempts: Sequence[Attempt]) -> Procedure | None:
    """`attempts` are newest first."""
    failures = [*takewhile(lambda each: each.code != 0, attempts)]
    successes = [each for each in attempts if each.code == 0]
    if len(failures) >= _FAILURES:
        why = _WHY.get(failures[0].code, f"exit code {failures[0].code}")
        text, evidence = f"`{command}` failed in the last tasks here ({why}).", failures
    elif len(successes) >= _SUCCESSES:
        text, evidence = f"`{command}` works here.", successes
    else:
        return None
    id = short_id("procedure", command, str(evidence is failures))
    return Procedure(id, text, tuple(each.task for each in reversed(evidence)))


def _is_worth_learning(command: str) -> bool:
    words = command.split()
    is_plain = len(command) <= _LONGEST_COMMAND and "\n" not in command
    return (
        bool(words) and is_plain and words[0] not in _ONLY_LOOK and not PLACEHOLDER.search(command)
    )
