"""An HTTP request that the user is asked about first, to an address that has been checked."""

import asyncio
import re
import ssl
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from urllib.parse import unquote
from urllib.request import getproxies

import httpx

from tacit_ls import __version__
from tacit_ls.errors import TacitError
from tacit_ls.model.connection import certificates
from tacit_ls.settings.schema import Settings
from tacit_ls.tools.addresses import Address, addresses_of, require_allowed, written_address
from tacit_ls.tools.pages import Reply
from tacit_ls.tools.tool import Action, Outcome
from tacit_ls.tools.visible import visible

SECONDS = 30.0
MOST_BYTES = 5_000_000
_CONNECT_SECONDS = 8.0
_MOST_REDIRECTS = 5
# Nobody could check a longer question.
_LONGEST_REQUEST = 10_000
_OUR_HEADERS = re.compile(
    r"(?i)host|cookie|connection|upgrade|te|content-length|(?:transfer|accept)-encoding|proxy-.*"
)


@dataclass(frozen=True)
class Request:
    url: httpx.URL
    method: str = "GET"
    headers: Mapping[str, str] = field(default_factory=dict)
    body: str = ""
    redirects: int = 0

    @property
    def host(self) -> str:
        """In ASCII, where a look-alike letter shows."""
        return self.url.raw_host.decode()

    @property
    def port(self) -> int:
        return self.url.port or (443 if self.url.scheme == "https" else 80)

    @property
    def site(self) -> str:
        """The host, and any unusual port."""
        return self.url.netloc.decode()


def read_url(text: str, base: httpx.URL | None = None) -> httpx.URL:
    text = text.strip()
    has_scheme = re.match(r"(?i)[a-z][a-z\d+.-]*:(?!\d+(?:/|$))", text)
    try:
        url = base.join(text) if base else httpx.URL(text if has_scheme else f"https://{text}")
        is_valid = bool(url.host and re.fullmatch(rb"[\w.:-]+", url.raw_host))
    except (httpx.InvalidURL, ValueError):
        is_valid = False
    if not is_valid or url.scheme not in ("http", "https") or not 0 < (url.port or 80) < 2**16:
        raise TacitError("bad_url", "That is not a web address. Give one like https://host/path.")
    if url.userinfo:
        raise TacitError("bad_url", "The address holds a user or a password. Give one without.")
    return url.copy_with(fragment=None)


def ask(
    request: Request, settings: Settings, then: Callable[[Reply], str], note: str = ""
) -> Action:
    """Nothing is sent or looked up before the Action is carried out. `then` runs in a thread."""
    _require_sendable(request, settings)
    if written := written_address(request.host):
        require_allowed(request.host, request.port, [written], settings.web_private_hosts)

    async def carry_out() -> Outcome:
        try:
            async with asyncio.timeout(SECONDS):
                found = await _follow(request, settings)
        except TimeoutError:
            message = f"{request.site} took over {SECONDS:g} seconds. Try later, or elsewhere."
            raise TacitError("too_slow", message) from None
        except (httpx.HTTPError, OSError, zlib.error) as error:
            raise _failure(request, error) from None
        if isinstance(found, Reply):
            return await asyncio.to_thread(then, found)
        further = ask(found, settings, then, note)
        return replace(further, question=f"{request.site} redirects. {further.question}")

    return Action(_question(request, settings, note), carry_out, request.site)


def _require_sendable(request: Request, settings: Settings) -> None:
    for name, value in request.headers.items():
        if not re.fullmatch(r"[\w-]+", name, re.ASCII) or not re.fullmatch(r"[ -~]*", value):
            raise TacitError("bad_arguments", "A header must be one line of ASCII. Correct it.")
        if _OUR_HEADERS.fullmatch(name):
            raise TacitError("bad_arguments", f"The header {name} cannot be set. Leave it out.")
    whole = _as_text(request)
    if len(whole) > _LONGEST_REQUEST:
        message = f"The request is over {_LONGEST_REQUEST} characters. Send less."
        raise TacitError("too_large", message)
    if any(each in whole or each in unquote(whole) for each in settings.secrets):
        raise TacitError("own_key", "The request holds Tacit's own key. Send it without.")


def _as_text(request: Request) -> str:
    headers = (f"{name}: {value}" for name, value in request.headers.items())
    return "\n".join([f"{request.method} {request.url}", *headers, "", request.body]).rstrip("\n")


def _question(request: Request, settings: Settings, note: str) -> str:
    has_proxy = settings.proxy or getproxies().keys() & {"http", "https", "all"}
    how = ", without your proxy" if has_proxy else ""
    text = f"Send this to {request.site}{how}{note}?\n{_as_text(request)}"
    return "\n".join(map(visible, text.split("\n")))


async def _follow(request: Request, settings: Settings) -> Reply | Request:
    """The reply, or else a request that the user's answer did not cover."""
    trusted = await asyncio.to_thread(certificates, settings)
    while True:
        addresses = await addresses_of(request.host, request.port)
        require_allowed(request.host, request.port, addresses, settings.web_private_hosts)
        # A bare transport has no cookies, netrc or proxy. A proxy would look the name up again.
        async with httpx.AsyncHTTPTransport(verify=trusted) as transport:
            response = await _send(transport, request, addresses)
            try:
                if not response.has_redirect_location:
                    return await _read(request, response)
            finally:
                await response.aclose()
        before, request = request, _redirected(request, response)
        if not _is_same_site(before, request) or request.method not in ("GET", "HEAD"):
            return request


async def _send(
    transport: httpx.AsyncHTTPTransport, request: Request, addresses: list[Address]
) -> httpx.Response:
    """To the address itself, since the name may lead elsewhere when it is next looked up."""
    headers = httpx.Headers({"User-Agent": f"tacit/{__version__}", "Accept": "*/*"})
    headers.update({**request.headers, "Host": request.site, "Accept-Encoding": "gzip"})
    direct = httpx.Request(
        request.method,
        request.url.copy_with(host=str(addresses[0])),
        headers=headers,
        content=request.body.encode(errors="replace") or None,
        extensions={
            "sni_hostname": request.host.removesuffix("."),
            "timeout": {"connect": _CONNECT_SECONDS},
        },
    )
    try:
        return await transport.handle_async_request(direct)
    except (httpx.ConnectError, httpx.ConnectTimeout) as error:
        if len(addresses) == 1 or _is_about_tls(error):
            raise
        return await _send(transport, request, addresses[1:])


async def _read(request: Request, response: httpx.Response) -> Reply:
    """httpx would unpack each piece whole, and a small one can hold gigabytes."""
    packing = response.headers.get("Content-Encoding", "").lower()
    if packing not in ("", "identity", "gzip", "x-gzip", "deflate"):
        raise zlib.error
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32) if packing not in ("", "identity") else None
    content = bytearray()
    async for piece in response.aiter_raw():
        content += unpacker.decompress(piece, MOST_BYTES + 1 - len(content)) if unpacker else piece
        if len(content) > MOST_BYTES or (unpacker and unpacker.eof):
            break
    is_cut = len(content) > MOST_BYTES
    if content and unpacker and not is_cut and not unpacker.eof:
        raise zlib.error
    return Reply(
        url=str(request.url),
        status=response.status_code,
        reason=response.reason_phrase,
        headers={name: value for name, value in response.headers.items() if name != "set-cookie"},
        content=bytes(content[:MOST_BYTES]),
        charset=response.charset_encoding,
        is_cut=is_cut,
    )


def _redirected(request: Request, response: httpx.Response) -> Request:
    if request.redirects >= _MOST_REDIRECTS:
        message = f"{request.site} redirects over {_MOST_REDIRECTS} times. Try another address."
        raise TacitError("too_many_redirects", message)
    try:
        url = read_url(response.headers["Location"], request.url)
    except TacitError:
        message = f"{request.site} redirects to no plain web address. Try another one."
        raise TacitError("bad_url", message) from None
    bare = Request(
        url, "HEAD" if request.method == "HEAD" else "GET", {}, "", request.redirects + 1
    )
    if not _is_same_site(request, bare):
        return bare
    if response.status_code in (307, 308):
        return replace(request, url=url, redirects=bare.redirects)
    return replace(bare, headers=request.headers)


def _is_same_site(before: Request, after: Request) -> bool:
    is_exposed = (before.url.scheme, after.url.scheme) == ("https", "http")
    return before.site == after.site and not is_exposed


def _is_about_tls(error: BaseException | None) -> bool:
    while error and not isinstance(error, ssl.SSLError):
        error = error.__cause__ or error.__context__
    return error is not None


def _failure(request: Request, error: Exception) -> TacitError:
    if isinstance(error, httpx.ConnectError) and _is_about_tls(error):
        return TacitError(
            "bad_certificate",
            f"No secure connection to {request.site} could be made: {error}. "
            "If its authority is private, the user can set TACIT_CA_BUNDLE.",
        )
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
        return TacitError("unreachable", f"Nothing answered at {request.site}. Check the address.")
    message = f"{request.site} sent a broken reply. It may have acted on the request all the same."
    return TacitError("bad_reply", message)
