"""What can be asked about a site, to tell those where a rule belongs from those where it does not.

Each answer is a phrase that `tacit lessons` shows as it is.
"""

import re

from tacit_ls.learning.rewrites.pattern import Match, Pattern
from tacit_ls.syntax.trees import Branch

_ASSIGNMENT = r"(?:[-+*/%|&^]|\*\*|<<|>>|\?\?|\|\||&&)?=(?![=>])|\+\+|--"
_DECLARES = r"(?<!var )(?<!let )(?<!const )(?<!val )"


def condition(site: Branch, before: Pattern, after: Pattern) -> str:
    """What may decide whether the change is safe. A rule applies only as it was seen to."""
    if site.is_type or not before.children:
        return "as a type" if site.is_type else ""
    if "return" in before.fixed - after.fixed:
        return "at a function's end" if _ends_a_function(site) else "before a function's end"
    if names := _declared(site):
        is_variable = any(_is_assigned_again(name, site) for name in names)
        return f"where the name is {'' if is_variable else 'not '}assigned again"
    return ""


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
    return {*surroundings(found, path), *particulars(found), exactly(found)}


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


def _ends_a_function(site: Branch) -> bool:
    block = site.parent
    if block is None or block.parent is None or not block.is_block:
        return False
    last = [each for each in block.children if not each.is_token][-1]
    return last is site and re.search("function|method", block.parent.kind) is not None


def _declared(site: Branch) -> list[Branch]:
    if not re.fullmatch(r"\w*(?:variable|lexical|let|property)_declaration", site.kind):
        return []
    named = (each for each in site.children if not each.is_token and not each.is_type)
    names = (
        each.children[0] if "declar" in each.kind and each.children else each for each in named
    )
    return [each for each in names if each.is_name and each.field != "value"]


def _is_assigned_again(name: Branch, declaration: Branch) -> bool:
    scope = next(
        each for each in declaration.ancestors() if "declaration" not in each.kind or each.is_block
    )
    word = re.escape(name.text)
    assigned = rf"(?<![\w$.]){_DECLARES}{word}\s*(?:{_ASSIGNMENT})|(?:\+\+|--){word}(?![\w$.\[])"
    return re.search(assigned, scope.tree.text[declaration.end : scope.end]) is not None
