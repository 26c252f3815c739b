"""Whether an adapter has earned its place. Fine-tuning on edits can also make a model worse."""

from collections.abc import Sequence
from dataclasses import dataclass

from tacit_ls.memory.adapters import Adapter
from tacit_ls.training.evaluation.comparing import Comparison, Difference
from tacit_ls.training.evaluation.replay import DISTANCE, DISTANCE_OFF, LOST_OFF, REFUSED_OFF
from tacit_ls.training.outcomes import Outcome

LEAST_HELD_OUT = 10
_SIGNIFICANT = 0.05
_MORE_REFUSALS = 0.05


@dataclass(frozen=True)
class Finding:
    is_passed: bool
    reason: str


def held_out(outcomes: Sequence[Outcome], adapters: Sequence[Adapter]) -> list[Outcome]:
    """Those that came after all that these adapters were trained on, and repeat none of it."""
    seen = {row for each in adapters for row in each.trained_on}
    ends = [each.trained_until for each in adapters if each.trained_until]
    later = (each for each in outcomes if all(each.time > end for end in ends))
    # The same request again is no more proof.
    distinct = {each.fingerprint(each.kept): each for each in later}
    kept = (each for fingerprint, each in distinct.items() if fingerprint not in seen)
    return sorted(kept, key=lambda each: each.time)


def on_replay(found: Comparison) -> Finding:
    """It must win with memory off, since rewrites may leave neither model anything to correct."""
    off, on, refused = (found.measures[each] for each in (DISTANCE_OFF, DISTANCE, REFUSED_OFF))
    where = f"On {found.total} held-out requests"
    if off.high >= 0:
        verdict = "no better" if off.difference >= 0 else "a gain that may be chance"
        return Finding(False, f"{where} it left {_tokens(off)}: {verdict}.")
    # A refused reply changes nothing, which may be closer to the answer than a wordy one.
    if refused.difference > _MORE_REFUSALS:
        shares = f"{refused.second:.0%} of its replies were unusable, against {refused.first:.0%}"
        return Finding(False, f"{where} {shares}.")
    # An adapter that knows the style and ignores the request can still be closer than a wordy base.
    if (lost := found.measures[LOST_OFF]).low > 0:
        counts = f"{lost.second:.1f} of your own words in each, against {lost.first:.1f}"
        return Finding(False, f"{where} it dropped {counts}.")
    if on.low > 0:
        return Finding(False, f"{where}, with lessons on, it left {_tokens(on)}.")
    return Finding(True, f"{where} it left {_tokens(off)}.")


def on_a_suite(found: Comparison, tolerance: float) -> Finding:
    """Any change of weights flips a few cases each way, so a small loss must also be chance."""
    rate = found.passed
    is_real = rate.difference < 0 and found.p < _SIGNIFICANT
    has_regressed = is_real or (found.lost - found.gained) / found.total > tolerance
    new, old = round(rate.second * found.total), round(rate.first * found.total)
    said = f"{new} of {found.total}, against {old}"
    if old == 0:
        said += ", which could show no loss"
    verb = "regressed, passing" if has_regressed else "passed"
    return Finding(not has_regressed, f"On {found.suite} it {verb} {said}.")


def _tokens(found: Difference) -> str:
    return (
        f"{found.second:.1f} tokens to correct in each, against {found.first:.1f} "
        f"(95% interval of the change: {found.low:+.1f} to {found.high:+.1f})"
    )
