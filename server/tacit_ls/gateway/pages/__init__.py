"""The web pages: the files in `static/`, as they are."""

import hashlib
from functools import cache
from pathlib import Path

from fastapi import APIRouter, Request, Response

from tacit_ls.errors import TacitError

_FOLDER = Path(__file__).parent / "static"
# Not from `mimetypes`, which on Windows may call a script plain text.
_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "media-src blob:",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # With these the browser itself refuses to read any string as HTML.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    # Asked for again each time, or an upgrade could leave old modules beside new ones.
    "Cache-Control": "no-cache",
}


def pages_from(front: str) -> APIRouter:
    """`front` is the file at `/`."""
    pages = APIRouter(include_in_schema=False)

    @pages.api_route("/", methods=["GET", "HEAD"])
    async def front_page(request: Request) -> Response:
        return _file(front, request)

    @pages.api_route("/static/{name}", methods=["GET", "HEAD"])
    async def static(name: str, request: Request) -> Response:
        return _file(name, request)

    return pages


def _file(name: str, request: Request) -> Response:
    if name not in _files():
        raise TacitError("not_found", "There is no such file. The pages start at /.")
    content, tag = _files()[name]
    headers = _HEADERS | {"ETag": tag}
    if tag in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    return Response(content, headers=headers, media_type=_TYPES[Path(name).suffix])


@cache
def _files() -> dict[str, tuple[bytes, str]]:
    """Each with its ETag, which comes from the content so that every node gives the same."""
    found = {each.name: each.read_bytes() for each in _FOLDER.iterdir() if each.suffix in _TYPES}
    return {
        name: (each, f'"{hashlib.sha256(each).hexdigest()[:16]}"') for name, each in found.items()
    }


router = pages_from("team.html")
