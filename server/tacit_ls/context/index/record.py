"""A Record: what the index knows of one file's content."""

import marshal
import re
from array import array
from bisect import bisect_left
from functools import cached_property
from zlib import crc32

from tacit_ls.syntax.languages import Language
from tacit_ls.syntax.links import Link
from tacit_ls.syntax.symbols import Facts, Symbol, read_facts
from tacit_ls.text.encoding import decode
from tacit_ls.text.terms import term_bytes

LARGEST_FILE = 2_000_000
SKIPPED = b""
"""The packed Record of what is binary or minified."""

_LONGEST_AVERAGE_LINE = 250
_ONLY_WORDS = bytes(
    each if chr(each).isalnum() or each in b"_$" or each > 127 else 32 for each in range(256)
)


class Record:
    def __init__(self, packed: bytes, stamp: str = "", digest: bytes = b"") -> None:
        self.stamp, self.digest = stamp, digest
        self.package: str
        self.defined: str
        """Names, with spaces between."""
        self.imported: str
        """The same, of what it imports: names, and the last parts of modules."""
        self.package, self.defined, self.imported, words, self._facts = marshal.loads(packed)
        self._words = memoryview(words).cast("I")

    @cached_property
    def facts(self) -> Facts:
        symbols, links = marshal.loads(self._facts)
        return Facts(self.package, tuple(map(Symbol._make, symbols)), tuple(map(Link._make, links)))

    @property
    def size(self) -> int:
        return len(self._words)

    def defines(self, word: str) -> bool:
        return f" {word} " in f" {self.defined} "

    def mentions(self, key: int) -> bool:
        at = bisect_left(self._words, key)
        return at < len(self._words) and self._words[at] == key


def key_of(word: str) -> int:
    """Of a name or a search term. Words are kept as hashes, since one may be a secret."""
    return crc32(word.encode("utf-8", "replace"))


def pack(content: bytes, language: Language) -> bytes:
    if not content.isascii() or b"\0" in content:
        if (decoded := decode(content)) is None:
            return SKIPPED
        content = decoded[0].encode("utf-8", "replace")
    if b"\r" in content:
        content = re.sub(rb"\r\n?", b"\n", content)
    if len(content) > 2000 and len(content) > _LONGEST_AVERAGE_LINE * content.count(b"\n"):
        return SKIPPED
    facts = read_facts(content, language)
    words = set(content.translate(_ONLY_WORDS).split())
    words |= term_bytes(b" ".join(words))
    tails = (re.split(r"[./:]", each.module.removesuffix(".js"))[-1] for each in facts.links)
    return marshal.dumps(
        (
            facts.package,
            " ".join({each.name for each in facts.symbols}),
            " ".join({*tails, *(each.name for each in facts.links)}),
            array("I", sorted(map(crc32, words))).tobytes(),
            marshal.dumps(([*map(tuple, facts.symbols)], [*map(tuple, facts.links)])),
        )
    )
