"""Rewrites that a repository's own history made again and again."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from tacit_ls.errors import TacitError
from tacit_ls.learning.episode import Episode
from tacit_ls.learning.given import Given
from tacit_ls.learning.rewrites.applying import sites
from tacit_ls.learning.rewrites.finding import find_rewrites, without_repeats
from tacit_ls.learning.rewrites.judging import Fate, judge, sightings
from tacit_ls.learning.rewrites.pattern import covers
from tacit_ls.learning.rewrites.rewrite import Rewrite, family_of
from tacit_ls.privacy.mask import Mask
from tacit_ls.syntax.imports import imports_of
from tacit_ls.syntax.languages import language_of
from tacit_ls.syntax.scope import scope_of
from tacit_ls.syntax.source import Source
from tacit_ls.syntax.trees import Tree
from tacit_ls.text.document import Document, Span, join_lines
from tacit_ls.text.edits import differences
from tacit_ls.workspace.workspace import Workspace

_LEAST_PLACES = 3
_MOST_PLACES = 40
_LONGEST_HUNK = 12
_LINES_AROUND = 20
# A rule is proposed only if, where it could apply, history mostly went its way.
_LEAST_AGREEMENT = 0.8
# And only if history made this many such changes for each site that is left today.
_CHANGES_FOR_A_SITE_LEFT = 4


@dataclass(frozen=True)
class Proposal:
    given: Given
    places: int
    commits: int
    example: tuple[str, str]


def find_in_history(
    workspace: Workspace, commits: int, on_progress: Callable[[str, float | None], None]
) -> list[Proposal]:
    listed = workspace.repository.commits(commits)
    if not listed:
        raise TacitError(
            "no_repository",
            "There is no history here. Run this in a git repository that has commits.",
        )
    families: dict[tuple[str, str], list[Episode]] = defaultdict(list)
    for number, commit in enumerate(listed):
        on_progress("Reading commits", number / len(listed))
        for episode in _episodes(workspace, commit, f"{len(listed) - number:09}"):
            for family in episode.families:
                if len(kin := families[episode.family, family]) < _MOST_PLACES:
                    kin.append(replace(episode))  # Without its trees, which are large.
    found: list[Rewrite] = []
    for number, ((language, family), episodes) in enumerate(families.items()):
        on_progress("Finding rules", number / len(families))
        if len(episodes) >= _LEAST_PLACES:
            found += _rules(language, family, [replace(each) for each in reversed(episodes)])
    on_progress("Comparing with today's code", None)
    return _proposals(_still_followed(workspace, without_repeats(found)), families.values())


def _episodes(workspace: Workspace, commit: str, time: str) -> Iterator[Episode]:
    """Each small run of changed lines, as if a model had written the old ones."""
    mask = Mask()
    for name, *texts in workspace.repository.modified(commit, lambda name: bool(language_of(name))):
        if workspace.is_private_in_repository(name):
            continue
        old, new = (Source(Document("", mask.hide(text)), name) for text in texts)
        imports, before = imports_of(new), imports_of(old)
        for was, now in differences(old.lines, new.lines):
            if not (was and now) or max(len(was), len(now)) > _LONGEST_HUNK:
                continue
            scope, lines = scope_of(new, now, _LINES_AROUND), join_lines(was.of(old.lines))
            yield Episode(
                key=f"{commit}:{name}:{was.start}",
                time=time,
                path=name,
                language=new.language_name,
                instruction="",
                above=join_lines(Span(scope.start, now.start).of(new.lines)),
                below=join_lines(Span(now.end, scope.end).of(new.lines)),
                target="",
                written=lines,
                shown=lines,
                final=join_lines(now.of(new.lines)),
                is_corrected=True,
                imports=tuple(imports),
                added_imports=tuple(each for each in imports if each not in before),
            )


def _rules(language: str, family: str, episodes: list[Episode]) -> Iterator[Rewrite]:
    swaps = [swap for each in episodes for swap in each.swaps_in(family)]
    for rewrite in find_rewrites(language, swaps):
        files = {key.rpartition(":")[0] for key in rewrite.evidence}
        if len(rewrite.evidence) < _LEAST_PLACES or len(files) < 2:
            continue
        history = [(each, sightings(rewrite, each)) for each in episodes]
        fates = [each.fate for _, seen in history for each in seen]
        judged = judge(rewrite, history)
        if judged.state == "active" and fates.count(Fate.FOLLOWED) >= _LEAST_AGREEMENT * len(fates):
            yield judged


def _still_followed(workspace: Workspace, rewrites: list[Rewrite]) -> list[Rewrite]:
    """Today's code must have what a rule writes, and little left that it would change."""
    if not rewrites:
        return []
    old, new = Counter[str](), Counter[str]()
    for name in filter(language_of, workspace.files()):
        source = workspace.for_context(workspace.root / name)
        if source is None or source.language is None:
            continue
        text, branches = source.document.text.replace("'", '"'), None
        ours = (each for each in rewrites if each.language == family_of(source.language_name))
        for rewrite in ours:
            for rule, tally in ((rewrite, old), (rewrite.inverse, new)):
                if rule.before.fixed and all(token in text for token in rule.before.fixed):
                    branches = branches or [*Tree.of(source.lines, source.language).root.walk()]
                    tally[rewrite.id] += sum(1 for each in branches for _ in sites(each, rule))
    return [
        each
        for each in rewrites
        if old[each.id] * _CHANGES_FOR_A_SITE_LEFT <= len(each.evidence)
        and (new[each.id] or not each.after.fixed)
    ]


def _proposals(rewrites: list[Rewrite], families: Iterable[list[Episode]]) -> list[Proposal]:
    episodes = {each.key: each for family in families for each in family}

    def example(key: str) -> tuple[str, str]:
        old, new = (
            " ".join(text.split())[:200] for text in (episodes[key].written, episodes[key].final)
        )
        return old, new

    widest = [
        each
        for each in rewrites
        if not any(
            other is not each
            and {*each.evidence} <= {*other.evidence}
            and covers(other.before, each.before)
            for other in rewrites
        )
    ]
    found = [
        Proposal(
            given,
            len(each.evidence),
            len({key.partition(":")[0] for key in each.evidence}),
            example(each.evidence[-1]),
        )
        for each in widest
        if (given := Given.of(each))
    ]
    return sorted(found, key=lambda each: (-each.commits, -each.places, str(each.given)))
