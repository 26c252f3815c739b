"""What a web server answered, as text for a model."""

import re
import warnings
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import urljoin

from tacit_ls.errors import TacitError
from tacit_ls.text.encoding import decode

if TYPE_CHECKING:
    from bs4 import Tag

_MOST_TAGS = 30_000
# markdownify counts the items before each one in a numbered list.
_MOST_NUMBERED = 2000
_BLOCKS = "p div br li tr pre dt dd h1 h2 h3 h4 h5 h6 section article blockquote"
_BREAKS = dict.fromkeys(_BLOCKS.split(), "\n") | {"td": " ", "th": " "}
_BINARY_TYPE = re.compile(r"(?:image/(?!svg)|audio/|font/|application/(?:pdf|zip|gzip|wasm)).*")
_CONTROL = re.compile(r"[\x00-\x06\x0e-\x19]")
_META_CHARSET = re.compile(rb"(?i)<meta[^>]{0,200}charset=[\"']?([\w-]+)")
_UNREAD = "script, style, noscript, template, svg, iframe, nav, title, [hidden]"


@dataclass(frozen=True)
class Reply:
    url: str
    status: int
    reason: str
    headers: Mapping[str, str]
    """By their names in lower case."""
    content: bytes
    charset: str | None
    is_cut: bool

    @property
    def kind(self) -> str:
        return self.headers.get("content-type", "").partition(";")[0].strip().lower()

    @property
    def is_html(self) -> bool:
        return "html" in self.kind if self.kind else b"<html" in self.content[:1000].lower()

    def text(self) -> str | None:
        """None if it is binary."""
        if _BINARY_TYPE.fullmatch(self.kind):
            return None
        # Half of a last character would make all of it look like another encoding.
        content = self.content.rstrip(bytes(range(128, 256))) if self.is_cut else self.content
        meta = _META_CHARSET.search(content[:2000]) if self.is_html else None
        try:
            text = content.decode(self.charset or (meta[1].decode() if meta else "utf-8"))
        except (ValueError, LookupError):
            text = decoded[0] if (decoded := decode(content)) else "\0"
        return None if _CONTROL.search(text[:2000]) or "\0" in text else text.removeprefix("\ufeff")

    def require_success(self) -> None:
        if not 200 <= self.status < 300:
            message = f"{self.url} answered {self.status} {self.reason}. Check the address."
            raise TacitError("http_error", message)


def readable(html: str, url: str) -> str:
    """Markdown, which keeps headings, links, tables and code."""
    from bs4 import BeautifulSoup, ParserRejectedMarkup, UnusualUsageWarning

    warnings.filterwarnings("ignore", category=UnusualUsageWarning)
    try:
        page = BeautifulSoup(html, "html.parser")
    except ParserRejectedMarkup:
        return html
    title = " ".join(page.title.get_text().split()) if page.title else ""
    for each in page.select(_UNREAD):
        each.clear()  # Taking it out would search all of its siblings.
    for each in page.select("img"):
        each.name, each.string = "span", str(each.get("alt", ""))
    for each in page.select("a[href]"):
        target = str(each.attrs.pop("href"))
        with suppress(ValueError):
            if not target.startswith("#") and (full := urljoin(url, target)).startswith("http"):
                each.attrs = {"href": full}
    main = page.select_one("main, [role=main]")
    part = main if main and main.get_text(strip=True) else page
    return re.sub(r"\n\s*\n", "\n\n", f"{title}\n\n{_as_text(part)}").strip()


def _as_text(part: "Tag") -> str:
    """Plain where Markdown would take long. Not by the clock, or offsets would shift."""
    from bs4.element import PreformattedString
    from markdownify import MarkdownConverter

    tags = part.find_all(True)
    numbered = sum(len(each.contents) for each in tags if each.name == "ol")
    if len(tags) <= _MOST_TAGS and numbered <= _MOST_NUMBERED:
        converter = MarkdownConverter(
            heading_style="atx", escape_asterisks=False, escape_underscores=False
        )
        with suppress(RecursionError, ValueError):  # Tags that are never closed nest without end.
            return converter.convert_soup(part)
    return "".join(
        each if isinstance(each, str) else _BREAKS.get(getattr(each, "name", ""), "")
        for each in part.descendants
        if not isinstance(each, PreformattedString)
    )
