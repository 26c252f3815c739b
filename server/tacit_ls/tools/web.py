"""Tools that reach other hosts. Each asks first."""

import json
from contextlib import suppress
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from tacit_ls.errors import TacitError
from tacit_ls.text.tokens import clip, count_tokens
from tacit_ls.tools.fetching import MOST_BYTES, Request, ask, read_url
from tacit_ls.tools.kit import Kit
from tacit_ls.tools.pages import Reply, readable
from tacit_ls.tools.tool import Action, Permission, tool

_MOST_RESULTS = 8
_LONGEST_HTML = 2_000_000
_LIMIT = f"{MOST_BYTES // 10**6} MB"

# Models write a method in any case, headers as JSON text, and a JSON body as an object.
Method = Annotated[
    Literal["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"],
    BeforeValidator(lambda given: str(given).strip().upper()),
]
Headers = Annotated[
    dict[str, str] | None,
    BeforeValidator(lambda given: json.loads(given or "{}") if isinstance(given, str) else given),
]
Body = Annotated[
    str,
    BeforeValidator(
        lambda given: given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
    ),
]


@tool("web", Permission.REACH)
def http_request(
    kit: Kit, url: str, method: Method = "GET", headers: Headers = None, body: Body = ""
) -> Action:
    """Send an HTTP request and show the reply."""
    given = {name.strip(): value.strip(" ") for name, value in (headers or {}).items()}
    if "content-type" not in map(str.lower, given) and _is_json(body):
        given["Content-Type"] = "application/json"

    def show(reply: Reply) -> str:
        fields = kit.shown(
            "", "\n".join(f"{name}: {value}" for name, value in reply.headers.items())
        )
        head = f"{reply.status} {reply.reason} from {reply.url}\n{clip(fields, kit.room // 4)}"
        if (text := reply.text()) is None:
            return f"{head}\n\nThe body is not text."
        whole = kit.shown("", text)
        shown = clip(whole, kit.room - count_tokens(head) - 50)
        if shown != whole or reply.is_cut:
            shown += f"\nOnly the first {len(shown)} characters fit. "
            shown += "read_page can show the rest of a GET."
        return f"{head}\n\n{shown}".rstrip()

    return ask(Request(read_url(url), method, given, body), kit.settings, show)


@tool("web", Permission.REACH)
def download(kit: Kit, url: str, path: str) -> Action:
    """Save a text file from the web in the project."""
    name = kit.stage.name(path)
    if kit.stage.is_folder(name):
        raise TacitError("bad_path", f"{name or '.'} is a folder. Give a file's name.")

    def save(reply: Reply) -> str:
        reply.require_success()
        if (text := reply.text()) is None or reply.is_cut:
            fault = "is not text" if text is None else f"is over {_LIMIT}"
            raise TacitError(
                "not_text" if text is None else "too_large",
                f"{reply.url} {fault}, so a review cannot hold it. Ask the user to download it.",
            )
        kit.stage.write(name, text)
        return f"Saved {len(text)} characters of {reply.kind or 'text'} as {name}."

    verb = "replace" if kit.stage.exists(name) else "make"
    return ask(Request(read_url(url)), kit.settings, save, f", to {verb} {name} for review")


@tool("web", Permission.REACH)
def read_page(kit: Kit, url: str, offset: Annotated[int, Field(ge=0)] = 0) -> Action:
    """Read a web page as text."""

    def show(reply: Reply) -> str:
        reply.require_success()
        if (text := reply.text()) is None:
            raise TacitError("not_text", f"{reply.url} is not text. Look for a page that is.")
        is_cut = reply.is_cut or (reply.is_html and len(text) > _LONGEST_HTML)
        whole = kit.shown("", readable(text[:_LONGEST_HTML], reply.url) if reply.is_html else text)
        if offset >= len(whole):
            empty = "The page has no text. It may need JavaScript, which is not run."
            return f"The page ends at offset {len(whole)}." if whole else empty
        room = max(kit.room - count_tokens(reply.url) - 50, 50)
        end = offset + len(clip(whole[offset : offset + room * 3 + 1], room))
        if end < len(whole):
            more = f"\nThere is more, of {len(whole)} characters in all. Give offset={end}."
        else:
            more = "\nThe page goes on, but is too large to read further." if is_cut else ""
        return f"{reply.url}\n{whole[offset:end]}{more}"

    return ask(Request(read_url(url)), kit.settings, show)


@tool("web", Permission.REACH)
def search_web(kit: Kit, query: Annotated[str, Field(min_length=1)]) -> Action:
    """Search the web."""
    address = kit.settings.searxng_url or ""
    try:
        base = read_url(address if "://" in address else f"http://{address}")
    except TacitError:
        raise TacitError(
            "bad_settings",
            "There is no search engine to ask. The user can set TACIT_SEARXNG_URL to the address "
            "of their SearXNG, such as http://localhost:8080, with no password in it.",
        ) from None
    path = base.path.rstrip("/").removesuffix("/search") + "/search"
    request = Request(base.copy_with(path=path).copy_merge_params({"q": query, "format": "json"}))
    listed = (*kit.settings.web_private_hosts, request.site)
    settings = kit.settings.model_copy(update={"web_private_hosts": listed})
    return ask(request, settings, lambda reply: _results(kit, reply))


def _is_json(body: str) -> bool:
    with suppress(ValueError, RecursionError):
        return isinstance(json.loads(body), dict | list)
    return False


def _results(kit: Kit, reply: Reply) -> str:
    if reply.status != 403:  # That is SearXNG's answer when JSON is off.
        reply.require_success()
    try:
        answer = json.loads(reply.content)
        results = [each for each in answer["results"] if each.get("url")]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise TacitError(
            "bad_settings",
            "SearXNG gave no JSON. The user can add `json` to `search.formats` in its "
            "settings.yml, and check TACIT_SEARXNG_URL.",
        ) from None

    def line(text: Any, tokens: int) -> str:
        return clip(kit.shown("", " ".join(str(text or "").split())), tokens)

    shown = (
        f"{line(each.get('title'), 50)}\n{each['url']}\n{line(each.get('content'), 100)}".strip()
        for each in results[:_MOST_RESULTS]
    )
    if not results and answer.get("unresponsive_engines"):
        return "Nothing was found, and some of SearXNG's engines did not answer. Try again later."
    return clip("\n\n".join(shown), kit.room) or "Nothing was found. Try other words."
