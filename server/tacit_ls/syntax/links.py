"""What an import statement brings in, told from its text."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

EVERYTHING = "*"


class Link(NamedTuple):
    module: str
    """As written. Empty for the file itself, as in `export {a as b}`."""
    name: str
    """Empty for the module as a whole, or EVERYTHING."""
    alias: str
    """What this file calls it."""
    line: int = 0


def links_in(statement: str, family: str, line: int = 0) -> list[Link]:
    text = " ".join(_COMMENT.sub("", statement).split()) if family != "c" else statement
    found = _READERS.get(family, _included)(text)
    # An address may hold a password, and names nothing in the repository.
    return [each._replace(line=line) for each in found if "://" not in each.module]


_COMMENT = re.compile(r"(?:^|(?<=\s))(?:#|//).*|/\*(?s:.*?)\*/", re.MULTILINE)


def _listed(names: str, renaming: str = " as ") -> Iterator[tuple[str, str]]:
    for each in names.split(","):
        name, _, alias = each.strip(" ()\\{};").removeprefix("type ").partition(renaming)
        if name := name.strip():
            yield name, alias.strip()


def _python(text: str) -> Iterator[Link]:
    if found := re.match(r"from ?(\S+) import ?(.*)", text):
        yield from (Link(found[1], name, alias or name) for name, alias in _listed(found[2]))
    elif text.startswith("import "):
        for name, alias in _listed(text.removeprefix("import ")):
            top = name.partition(".")[0]
            yield Link(name, "", alias) if alias else Link(top, "", top)


def _javascript(text: str) -> Iterator[Link]:
    required = (
        r"(?:const|let|var|import) (.+?) ?= ?(?:await )?(?:require|import)\(['\"](.+?)['\"]\)"
    )
    if found := re.match(rf"{required}(?:\.(\w+))?", text):
        names, module = found[1], found[2]
        if names.startswith("{"):
            yield from (Link(module, name, alias or name) for name, alias in _listed(names, ":"))
        else:
            yield Link(module, found[3] or "", names)
    elif found := re.match(r"module\.exports ?= ?(?:require\(['\"](.+?)['\"]|([\w$]+);?$)", text):
        yield Link(found[1], EVERYTHING, "") if found[1] else Link("", found[2], "default")
    elif found := re.match(
        r"export default (?:async |abstract )?(?:function\*? |class )?([\w$]+)", text
    ):
        yield Link("", found[1], "default")
    elif found := re.match(
        r"(?:import|export)(?: type\b)? ?([\w$]+)?[ ,]*(\*(?: as [\w$]+)?|\{.*?\})?"
        r"(?: ?from ?['\"](.+?)['\"]|;?$)",
        text,
    ):
        default, rest, module = found[1], found[2] or "", found[3] or ""
        if default and module:
            yield Link(module, "default", default)
        if rest.startswith("{"):
            yield from (Link(module, name, alias or name) for name, alias in _listed(rest))
        elif rest:
            yield (
                Link(module, EVERYTHING, "") if rest == "*" else Link(module, "", rest.split()[-1])
            )


def _go(text: str) -> Iterator[Link]:
    for alias, path in re.findall(r'(?:(?!import\b)(\b\w+|\.) )?["`]([^"`]+)["`]', text):
        usual = re.sub(r"^go-|[-.].*", "", re.sub(r"/v\d+$", "", path).rpartition("/")[2])
        yield Link(path, EVERYTHING, "") if alias == "." else Link(path, "", alias or usual)


def _rust(text: str) -> Iterator[Link]:
    paths = [text.partition("use ")[2].rstrip("; ")] if "use " in text else []
    while paths:
        path = paths.pop().strip()
        if group := re.fullmatch(r"([^{]*)\{(.*)\}", path):
            paths += [group[1] + each.strip() for each in _outermost(group[2]) if each.strip()]
            continue
        path, _, alias = path.partition(" as ")
        module, _, name = path.removesuffix("::self").rpartition("::")
        yield Link(module, name, alias or name) if module else Link(name, "", alias or name)


def _outermost(items: str) -> Iterator[str]:
    depth = start = 0
    for at, character in enumerate(f"{items},"):
        depth += (character == "{") - (character == "}")
        if character == "," and not depth:
            yield items[start:at]
            start = at + 1


def _jvm(text: str) -> Iterator[Link]:
    if found := re.match(r"import (?:static )?([\w.]+)\.(\w+|\*)(?: as (\w+))?", text):
        yield Link(found[1], found[2], found[3] or found[2])


def _csharp(text: str) -> Iterator[Link]:
    if found := re.match(r"(?:global )?using (?:static )?(?:(\w+) ?= ?)?([\w.]+)", text):
        module, _, name = found[2].rpartition(".")
        yield Link(module, name, found[1]) if found[1] else Link(found[2], EVERYTHING, "")


def _php(text: str) -> Iterator[Link]:
    if found := re.match(r"use (?:function |const )?(?:([\w\\]+)\{)?(.*)", text):
        for path, alias in _listed(found[2]):
            module, _, name = ((found[1] or "") + path).strip("\\").rpartition("\\")
            yield Link(module.replace("\\", "."), name, alias or name)
    else:
        yield from _included(text)


def _included(text: str) -> Iterator[Link]:
    """What stands in front of the path, such as `$HERE/` or `__DIR__ . '/`, is left out."""
    if paths := re.findall(r"[\w./+-]*\w", re.sub(r"\$\{?\w+|/[/*].*", " ", text))[1:]:
        yield Link(paths[-1].removeprefix("/"), EVERYTHING, "")


_READERS: dict[str, Callable[[str], Iterator[Link]]] = {
    "python": _python,
    "javascript": _javascript,
    "go": _go,
    "rust": _rust,
    "jvm": _jvm,
    "csharp": _csharp,
    "php": _php,
}
