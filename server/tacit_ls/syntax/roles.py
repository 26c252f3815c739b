"""What a word is doing where it stands: the same letters may be a variable, a member or a label."""

import re
from collections.abc import Sequence
from typing import Literal

from tree_sitter import Node

from tacit_ls.syntax.nodes import is_comment, is_string

WordRole = Literal[
    "comment", "string", "module", "member", "label", "shorthand", "type", "keyword", "name"
]

_AFTER_AN_OBJECT = re.compile(r"(?:(?<!\.)\.|(?<=[\w)\]])->|::)\s*$")
_LABELLED = re.compile(r"keyword_argument|pair|field_initializer|named_argument|jsx_attribute")
_CODE_IN_A_STRING = re.compile(r".*interpolat.*|template_substitution|variable_name|\w*expansion")


def role_of(chain: Sequence[Node], before: str, after: str, language: str) -> WordRole:
    """`chain` is the word's node and those around it. The texts are its line's halves."""
    for node in chain:
        if _CODE_IN_A_STRING.fullmatch(node.type):
            break
        if is_comment(node):
            return "comment"
        if is_string(node):
            is_formatted = (
                language == "rust" and before.endswith("{") and re.match(r"\w+[:}]", after)
            )
            return "name" if is_formatted else "string"
    if language == "python" and re.fullmatch(r"\s*(?:from|import) [\w.]*", before):
        return "module"
    if _AFTER_AN_OBJECT.search(before):
        return "member"
    return _by_the_tree(chain) if chain else "name"


def _by_the_tree(chain: Sequence[Node]) -> WordRole:
    word, *around = chain
    if word.type.startswith("shorthand_property") or (around and "shorthand" in around[0].type):
        return "shorthand"
    if around and _LABELLED.fullmatch(around[0].type) and around[0].children[0] == word:
        is_a_value = around[0].type == "pair" and word.type == "identifier"  # Python's keys
        return "name" if is_a_value else "label"
    if word.type in ("property_identifier", "field_identifier"):
        return "member"
    if "type" in word.type or any(each.type == "type" for each in around[:3]):
        return "type"
    return "name" if word.is_named else "keyword"
