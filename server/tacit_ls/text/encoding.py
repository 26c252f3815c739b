"""Bytes to text and back, so that a file keeps the form it was saved in."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

# UTF-32's little-endian mark begins with UTF-16's, so it goes first.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_COMMON = ["cp932", "euc_jp", "gb18030", "big5", "euc_kr", "cp1251", "koi8_r", "cp1253", "cp1252"]
# In a comment or XML's declaration. `open(name, encoding="cp1252")` says nothing of its own file.
_DECLARED = re.compile(
    rb"(?:[^\n]*\n)?[ \t]*(?:[#;%]|/[/*]|--|<[?!])[^\n]*?coding[:=][ \t\"']*([-\w.]+)"
)

NOT_TEXT = "it is not text, or it mixes encodings, as after PowerShell's `>>`. Save it as UTF-8"


@dataclass(frozen=True)
class Encoding:
    name: str = "utf-8"
    mark: bytes = b""

    def encode(self, text: str) -> bytes:
        return self.mark + text.encode(self.name)


def decode(content: bytes) -> tuple[str, Encoding] | None:
    """The text, and an Encoding that gives back exactly these bytes. None if it is not text."""
    for encoding in _guesses(content):
        try:
            text = content.removeprefix(encoding.mark).decode(encoding.name)
            if "\0" not in text and encoding.encode(text) == content:
                return text, encoding
        except (UnicodeError, LookupError):
            continue
    return None


def _guesses(content: bytes) -> Iterator[Encoding]:
    yield from (Encoding(name, mark) for mark, name in _MARKS.items() if content.startswith(mark))
    if b"\0" in content:
        for name, high_bytes in (("utf-16-le", content[1::2]), ("utf-16-be", content[::2])):
            if high_bytes.count(0) > 0.8 * len(high_bytes):
                yield Encoding(name)
        return
    declared = _declared(content)
    if content.isascii():
        yield from declared
    yield Encoding()
    yield from declared
    # Accents stand among ASCII letters. Longer runs are another script, where a detector does
    # well; on a few accents it picks code pages at random.
    if re.search(rb"[\x80-\xff]{4}|(?:[\x81-\x9f][\x40-\xfc]){3}", content):
        import charset_normalizer

        if best := charset_normalizer.from_bytes(content, cp_isolation=_COMMON).best():
            yield Encoding(best.encoding)
    yield Encoding("cp1252")
    yield Encoding("latin-1")


def _declared(content: bytes) -> list[Encoding]:
    """Only one in which the declaration itself can be read: XML often keeps a stale `utf-16`."""
    with suppress(UnicodeError, LookupError):
        found = _DECLARED.match(content[:400])
        if found and b"coding".decode(name := found[1].decode()) == "coding":
            return [Encoding(name)]
    return []
