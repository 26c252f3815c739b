"""How far a Row can be trusted to show what its user wants, from 0 to 1."""

from collections.abc import Sequence

from tacit_ls.text.likeness import likeness
from tacit_ls.training.outcomes import Fate, Outcome

# The more the user did, the surer we are that they read it.
_EVIDENCE: dict[Fate, float] = {
    "corrected": 1.0,
    "survived": 0.9,
    "rejected": 0.8,
    "accepted": 0.7,
    "committed": 0.5,
}
_UNRELATED = 0.3
_LEAST_WORDS = 3


def of_an_edit(outcome: Outcome) -> float:
    score = _EVIDENCE[outcome.fate]
    if outcome.written and outcome.kept:
        # With hardly a token left of the answer, the user may have gone on to something else.
        is_unrelated = likeness(outcome.written.lines, outcome.kept.lines) < _UNRELATED
        if is_unrelated:
            score *= 0.6
    # "Fix" or "wip" does not say what to do, so its answer teaches a model to guess.
    if len(outcome.request.instruction.split()) < _LEAST_WORDS:
        score *= 0.5
    return round(score, 2)


def of_a_turn(files: Sequence[Outcome], calls_that_worked: float) -> float:
    return round(min(_EVIDENCE[each.fate] for each in files) * calls_that_worked, 2)
