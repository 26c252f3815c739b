"""What can be asked about a site, to tell those where a rule belongs from those where it does not.

Each answer is a phrase that `tacit lessons` shows as it is.
"""

from tacit_ls.learning.rewrites.pattern import Match
from tacit_ls.syntax.trees import Branch


def surroundings(found: Match, path: str) -> list[str]:
    """What a user may mean by leaving a site alone, likeliest first."""
    return [*_call_around(found.site), *folder_of(path)]


def particulars(found: Match) -> list[str]:
    """What else they may mean, if they plainly chose this site apart from others."""
    single = {name: each[0] for name, each in found.bound.items() if len(each) == 1}
    parent = found.site.parent
    return [
        *(
            f"where ${name} is `{each.text}`"
            for name, each in single.items()
            if each.is_literal and each.text.isalpha()
        ),
        *([f"in a {_spoken(parent.kind)}"] if parent and not parent.is_block else []),
        *(f"where ${name} is a {_spoken(each.kind)}" for name, each in single.items()),
    ]


def exactly(found: Match) -> str:
    return f"in `{' '.join(found.site.text.split())[:100]}`"


def all_about(found: Match, path: str) -> set[str]:
    return {*surroundings(found, path), *particulars(found), *literal_side(found), exactly(found)}


def literal_side(found: Match) -> list[str]:
    """For a rule that swaps two things, which may be all that tells whether they are swapped."""
    literals = [name for name, each in found.bound.items() if each and each[0].is_literal]
    return [only_literal(literals[0])] if len(literals) == 1 else []


def only_literal(hole: str) -> str:
    return f"where only ${hole} is a literal"


def folder_of(path: str) -> list[str]:
    folder, slash, _ = path.partition("/")
    return [f"in {folder}/"] if slash else []


def _call_around(site: Branch) -> list[str]:
    for around in site.ancestors():
        if around.is_block:
            break
        if around.is_arguments and around.parent and (callee := around.parent.callee):
            return [f"in a call to `{[*callee.leaves()][-1].text}`"]
    return []


def _spoken(kind: str) -> str:
    return kind.replace("_", " ")
