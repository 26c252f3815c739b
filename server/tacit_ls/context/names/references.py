"""The names that some code uses, each with the chain that leads to it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tacit_ls.syntax.languages import Language

Chain = tuple[str, ...]
"""`a.b(x).c` is `("a", "b", "c")`. It starts with UNKNOWN after an expression that has no name."""
UNKNOWN = "?"

_TOKEN = re.compile(
    r"(?P<name>@?[^\W\d]\w*|\$\w+)|(?P<dot>[?!&]*\.(?!\.)|::|(?<!\s)\??->|\\)|(?P<open>[(\[])|(?P<close>[)\]])|\S"
)
_STRING = r'''"""[\s\S]*?"""|\'\'\'[\s\S]*?\'\'\'|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`'''
# In Rust a quote may start a lifetime.
_RUST_STRING = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'"""
_CALLED = re.compile(r"!?\s*(?:<[^()\n]{0,80}>\s*)?\(|\{")
_DECLARING = {"def", "function", "func", "fn", "fun", "class", "struct", "interface"}


@dataclass(frozen=True)
class Reference:
    chain: Chain
    is_called: bool
    line: int
    """Within the text that was read."""


def only_code(text: str, language: Language) -> str:
    """Without comments, and of strings only what they interpolate. Lines keep their numbers."""

    def blank(found: re.Match[str]) -> str:
        line_breaks = "\n" * found[0].count("\n")
        if found[0][0] not in "\"'`":
            return line_breaks
        interpolated = " ".join(re.findall(r"\{([^{}\n]*)\}", found[0]))
        return f'{interpolated} ""{line_breaks}'

    strings = _RUST_STRING if language.name == "rust" else _STRING
    comments = f"{re.escape(language.comment)}.*"
    if language.comment == "//":
        comments += r"|/\*[\s\S]*?\*/"
    return re.sub(f"{strings}|{comments}", blank, text)


def references(code: str) -> Iterator[Reference]:
    chain: Chain = ()
    outer: list[Chain] = []
    is_member, line, done = False, 0, 0
    for token in _TOKEN.finditer(code):
        kind = token.lastgroup
        if kind == "name":
            is_declared = len(chain) == 1 and chain[0] in _DECLARING and not is_member
            name = token[0].removeprefix("@")
            chain = (*(chain or (UNKNOWN,)), name) if is_member else (name,)
            line, done = line + code.count("\n", done, token.start()), token.start()
            if not is_declared:
                yield Reference(chain, _CALLED.match(code, token.end()) is not None, line)
        elif kind == "open":
            outer.append(chain)
            chain = ()
        elif kind == "close":
            chain = (outer.pop() if outer else ()) or chain  # `(await load()).name`
        elif kind != "dot":
            chain = ()
        is_member = kind == "dot"
