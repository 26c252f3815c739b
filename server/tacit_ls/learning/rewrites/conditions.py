"""What may decide whether a change is safe at a site. A rule applies only as it was seen to.

Each answer is a phrase that `tacit lessons` shows as it is.
"""

import re

from tacit_ls.learning.rewrites.pattern import Pattern
from tacit_ls.syntax.trees import Branch

_FUNCTION = re.compile(
    r"function_(?:de\w+|item|expression)|\w*method(?:_de\w+)?|arrow_function|lambda\w*|func_literal|closure_expression"
)
_DECLARATION = re.compile(r"(?:\w*variable|var|lexical|let|property)_declaration")
_ASSIGNS = r"(?:[-+*/%|&^]|\*\*|<<|>>|\?\?|\|\||&&)?=(?![=>])|\+\+|--"
_NOT_DECLARED = r"(?<![\w$.])(?<!var )(?<!let )(?<!const )(?<!val )"
_COMPARISONS = {"<", "<=", ">", ">=", "==", "!=", "===", "!=="}


def condition(site: Branch, before: Pattern, after: Pattern) -> str:
    removes, adds = before.fixed - after.fixed, after.fixed - before.fixed
    if site.is_type or not before.children:
        return "as a type" if site.is_type else ""
    if "return" in removes:
        return "at a function's end" if _ends_a_function(site) else "before a function's end"
    if "await" in adds:
        function = _function_around(site)
        is_async = function is None or any(
            each.text.endswith("async") for each in function.children
        )
        return "where it may wait" if is_async else "in a function that is not async"
    if removes & {"||", "&&", "or", "and"} and len(before.fixed) == 1:
        compares = any(each.text in _COMPARISONS for each in site.leaves())
        return "between comparisons" if compares else "between values"
    return _fate_of_names(site) if _DECLARATION.fullmatch(site.kind) else ""


def locals_added(site: Branch, before: Pattern, after: Pattern) -> set[str]:
    """The names that a rule adds and that the function around this site has declared by then."""
    function = _function_around(site)
    names = {each for each in after.fixed - before.fixed if re.fullmatch(r"\$?\w+", each)}
    if function is None or not names:
        return set()
    parameters = [each for each in function.children if "parameter" in f"{each.field} {each.kind}"]
    declared = {leaf.text for each in parameters for leaf in each.leaves() if not leaf.is_type}
    above = site.tree.text[function.start : site.start]
    for name in names - declared:
        word = re.escape(name)
        bound = rf"(?:\bas|\bcatch ?\([^)]*?|=>) ?{word}\b|^\s*(?:\w+,? )*{word}(?:, \w+)* :?= "
        if re.search(bound, above, re.MULTILINE):
            declared.add(name)
    return {each for each in names & declared if each not in ("self", "this")}


def _function_around(site: Branch) -> Branch | None:
    return next((each for each in site.ancestors() if _FUNCTION.fullmatch(each.kind)), None)


def _ends_a_function(site: Branch) -> bool:
    block = site.parent
    if block is None or not block.is_block:
        return False
    last = [each for each in block.children if not each.is_token][-1]
    return last is site and block.parent is _function_around(site)


def _fate_of_names(declaration: Branch) -> str:
    function, text = _function_around(declaration), declaration.tree.text
    if function is None and declaration.kind == "var_declaration":
        return "outside a function"
    block = next(
        each for each in declaration.ancestors() if "declaration" not in each.kind or each.is_block
    )
    others = [each for each in block.children if each is not declaration]
    taken = {
        name for each in others if _DECLARATION.fullmatch(each.kind) for name in _declared(each)
    }
    if function:
        parameters = (each for each in function.children if "parameter" in each.field)
        taken |= {leaf.text for each in parameters for leaf in each.leaves()}
    later = text[declaration.end : block.end]
    beyond = (
        text[block.end : function.end] if function and declaration.children[0].text == "var" else ""
    )
    for name in _declared(declaration):
        word = rf"{re.escape(name)}(?![\w$])"
        if name in taken:
            return "where the name is declared again"
        if re.search(_NOT_DECLARED + word, beyond) and not re.search(
            rf"(?:var|let|const) {word}", beyond
        ):
            return "where the name is used outside its block"
        assigned = (
            rf"{_NOT_DECLARED}{word}\s*(?:{_ASSIGNS})|(?:\+\+|--){word}(?![.\[])"
            rf"|\bfor \({word} (?:of|in) "
            rf"|(?:^|[;(])\s*[\[{{][^=\n]*\b{word}[^=\n]*[\]}}] ?=(?![=>])"
        )
        if re.search(assigned, later, re.MULTILINE):
            return "where the name is assigned again"
    return "where the name is not assigned again"


def _declared(declaration: Branch) -> list[str]:
    named = (each for each in declaration.children if not each.is_token and not each.is_type)
    targets = (
        each.children[0] if "declar" in each.kind and each.children else each for each in named
    )
    patterns = (each for each in targets if each.is_name or "pattern" in each.kind)
    return [
        leaf.text
        for each in patterns
        if each.field != "value"
        for leaf in each.leaves()
        if leaf.is_name
    ]
