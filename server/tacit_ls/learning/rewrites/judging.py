"""What history says of a rule: where it belongs, and whether it may act at all."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Final

from tacit_ls.learning.episode import Episode
from tacit_ls.learning.rewrites import circumstances
from tacit_ls.learning.rewrites.alignment import counterpart
from tacit_ls.learning.rewrites.applying import sites
from tacit_ls.learning.rewrites.conditions import condition, locals_added
from tacit_ls.learning.rewrites.pattern import Match, match
from tacit_ls.learning.rewrites.rewrite import Rewrite
from tacit_ls.learning.rewrites.swaps import tokens
from tacit_ls.syntax.imports import bound_by, is_relative
from tacit_ls.syntax.trees import STATEMENTS, Tree

_REVERSALS_TO_RETIRE = 2
_CORRECTIONS_TO_RETURN = 2
# What one place counts against a rule, where each correction counts 1 for it.
_PASSED_OVER, _TOLERATED = 2, 0.5


class Fate(Enum):
    FOLLOWED = auto()
    """It became what the rule writes, perhaps with more changes on top."""
    LEFT = auto()
    REPLACED = auto()
    DELETED = auto()


@dataclass(frozen=True)
class Sighting:
    """A site of a rule in what a model once wrote."""

    fate: Fate
    was_rewritten: bool
    condition: str = ""
    surroundings: tuple[str, ...] = ()
    particulars: tuple[str, ...] = ()
    code: str = ""
    literal_side: tuple[str, ...] = ()
    locals_added: frozenset[str] = frozenset()


History = Sequence[tuple[Episode, list[Sighting]]]


def sightings(rewrite: Rewrite, episode: Episode) -> list[Sighting]:
    return [] if episode.trees is None else list(_sightings(rewrite, episode, *episode.trees))


def _sightings(
    rewrite: Rewrite, episode: Episode, written: Tree, shown: Tree, final: Tree
) -> Iterator[Sighting]:
    for branch in filter(episode.is_by_the_model, written.root.walk(episode.span)):
        for found in sites(branch, rewrite):
            yield Sighting(
                _fate(rewrite, found, final),
                _fate(rewrite, found, shown) is Fate.FOLLOWED,
                condition(found.site, rewrite.before, rewrite.after),
                tuple(circumstances.surroundings(found, episode.path)),
                tuple(circumstances.particulars(found)),
                circumstances.exactly(found),
                tuple(circumstances.literal_side(found)),
                frozenset(locals_added(found.site, rewrite.before, rewrite.after)),
            )
    if not rewrite.after.children:
        return
    for swap in episode.swaps:
        back, forth = match(rewrite.after, swap.old), match(rewrite.before, swap.new)
        if back and forth and back.contents == forth.contents and not rewrite.find(swap.old):
            yield Sighting(Fate.LEFT, was_rewritten=True)  # The model followed it, in vain.


def _fate(rewrite: Rewrite, found: Match, tree: Tree) -> Fate:
    site = found.site
    if tree is site.tree:
        return Fate.LEFT
    pair = counterpart(site.children[0] if site.kind == STATEMENTS else site, tree.root)
    is_regrouped = STATEMENTS in (site.kind, rewrite.after.kind)
    if pair is None and not is_regrouped:
        return Fate.DELETED
    old, new = pair or (site, tree.root)
    region = (new.parent or new) if is_regrouped else new
    inverse = rewrite.inverse
    candidates = [region] if old is site and not is_regrouped else region.walk()
    for branch in candidates:
        done = match(rewrite.after, branch) or next(sites(branch, inverse), None)
        if (
            done
            and (rewrite.after.children or branch is region)
            and done.contents.items() <= found.contents.items()
        ):
            return Fate.FOLLOWED
        if any(each.contents == found.contents for each in sites(branch, rewrite)):
            return Fate.LEFT
    if old is site and rewrite.find(new):
        return Fate.LEFT
    now = {each.replace("'", '"') for each in tokens(region)}
    gone = rewrite.removes - set(".()[]{}")
    if rewrite.adds:
        is_followed = rewrite.adds <= now and not gone & {each.key for each in new.children}
    else:
        is_followed = bool(gone) and not gone & now
    return Fate.FOLLOWED if is_followed else Fate.REPLACED


def judge(rewrite: Rewrite, history: History, horizon: str = "") -> Rewrite:
    """`history` is oldest first, and before `horizon` it has gaps.

    A rule with no evidence was given by someone, and only what the user did with it counts.
    """
    history = [
        each
        for each in history
        if rewrite.id not in each[0].skipped or each[0].key in rewrite.evidence
    ]
    support, is_retired = _standing(rewrite, history, horizon)
    ours = [fate for _, seen in history for fate in _fates_of_ours(seen)]
    kept = ours.count(Fate.FOLLOWED)
    state: Final = "retired" if is_retired else "active"
    rewrite = replace(rewrite, state=state, kept=kept, reversed=len(ours) - kept)
    if not rewrite.evidence:
        undone = (each for _, seen in history for each in seen if each.was_rewritten)
        codes = {each.code for each in undone if each.fate is Fate.LEFT and each.code}
        return replace(rewrite, exceptions=tuple(sorted({*rewrite.exceptions, *codes})))
    made = [each for each in history if each[0].key in rewrite.evidence]
    good = [each for _, seen in made for each in seen if each.fate is Fate.FOLLOWED]
    standing = support or [episode for episode, _ in made]
    exceptions, doubt = _narrowed(good, history, standing[0].time, standing[-1].time)
    conditions = {each.condition for each in good}
    needs = [
        name for name in rewrite.adds if good and all(name in one.locals_added for one in good)
    ]
    contested = [
        each
        for _, seen in history
        for each in seen
        if each.fate is Fate.REPLACED
        and each.condition in conditions
        and exceptions.isdisjoint([*each.surroundings, *each.particulars])
    ]
    return replace(
        _with_imports(rewrite, [episode for episode, _ in made]),
        conditions=tuple(sorted(conditions)),
        exceptions=tuple(sorted(exceptions | _already_swapped(rewrite, good))),
        needs=tuple(sorted(needs)),
        state="silent" if doubt > len(support) and not is_retired else rewrite.state,
        contested=len(contested),
        since=standing[0].time,
        until=standing[-1].time,
    )


def _standing(rewrite: Rewrite, history: History, horizon: str) -> tuple[list[Episode], bool]:
    """Its evidence since it was last retired, and whether it still is."""
    support: list[Episode] = []
    is_retired, streak = False, 0
    for episode, seen in history:
        ours = _fates_of_ours(seen)
        if episode.key in rewrite.evidence:
            support.append(episode)
            if len(support) >= _CORRECTIONS_TO_RETURN:
                is_retired = False
        if episode.key in rewrite.evidence or Fate.FOLLOWED in ours:
            streak = 0
        elif ours and episode.time >= horizon:
            streak += 1
            if streak >= _REVERSALS_TO_RETIRE:
                is_retired, support = True, []
    return support, is_retired


def _fates_of_ours(seen: Sequence[Sighting]) -> list[Fate]:
    return [each.fate for each in seen if each.was_rewritten and each.fate is not Fate.DELETED]


def _narrowed(
    good: Sequence[Sighting],
    history: History,
    since: str,
    until: str,
) -> tuple[set[str], float]:
    """What sets apart the sites that went another way, and the weight of the rest of them."""
    usual = {fact for each in good for fact in (*each.surroundings, *each.particulars, each.code)}
    conditions = {each.condition for each in good}
    missed = (each for _, seen in history for each in seen if each.fate is Fate.REPLACED)
    against = Counter(fact for each in missed for fact in each.particulars)
    exceptions: set[str] = set()
    doubt = 0.0
    for episode, seen in history:
        weight = 0.0
        for each in seen:
            if each.fate in (Fate.FOLLOWED, Fate.DELETED) or each.condition not in conditions:
                continue
            is_undone = each.was_rewritten and each.fate is Fate.LEFT
            is_chosen = episode.is_corrected and episode.time >= since and not is_undone
            # Replacing what it wrote may be a new habit, unless such sites keep going that way.
            telling = (
                fact for fact in each.particulars if not each.was_rewritten or against[fact] > 1
            )
            facts = [*each.surroundings, *(telling if is_chosen else ())]
            if reason := next((fact for fact in facts if fact not in usual), None):
                exceptions.add(reason)
            elif each.fate is Fate.REPLACED and episode.time < since:
                continue  # That was the habit before this one.
            elif each.code and each.code not in exceptions:
                exceptions |= {each.code} - usual
                if is_chosen:
                    weight = max(weight, _PASSED_OVER)
                elif since < episode.time < until and not is_undone:
                    weight = max(weight, _TOLERATED)
        doubt += weight
    return exceptions, doubt


def _already_swapped(rewrite: Rewrite, good: Sequence[Sighting]) -> set[str]:
    """A rule that only moves things matches its own result, unless a literal's side tells."""
    seen = {fact for each in good for fact in each.literal_side}
    if rewrite.removes or rewrite.adds or not seen:
        return set()
    return {*map(circumstances.only_literal, rewrite.before.holes())} - seen


def _with_imports(rewrite: Rewrite, episodes: Sequence[Episode]) -> Rewrite:
    """Those that bind a name which the rule adds, and those that came with every correction."""
    chosen: dict[frozenset[str] | str, str] = {}
    folders = set()
    for episode in episodes:
        for statement in episode.imports:
            is_always_added = all(statement in each.added_imports for each in episodes)
            needed = rewrite.names_from(statement)
            if needed or (is_always_added and not bound_by(statement)):
                chosen[frozenset(needed) or statement] = statement
                if is_relative(statement):
                    folders.add(episode.path.rpartition("/")[0])
    return replace(rewrite, imports=tuple(chosen.values()), folders=tuple(sorted(folders)))
