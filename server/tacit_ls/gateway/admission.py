"""Who may use the dashboard: the one browser tab that first brought its link."""

import hmac
import secrets

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from tacit_ls.errors import TacitError
from tacit_ls.gateway.errors import response_for
from tacit_ls.gateway.gate import bearer_in

EXCHANGE = "/v1/tokens"

_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")
_AGAIN = "Run `tacit dashboard` again for a new link."


class Ticket:
    """The link's token works once, since a history or a list of processes may show it later."""

    def __init__(self) -> None:
        self.token = secrets.token_urlsafe(32)
        self._session: str | None = None

    def exchange(self, given: str) -> str:
        if not _is_same(given, self.token):
            raise TacitError("invalid_api_key", f"This link is not this dashboard's. {_AGAIN}")
        if self._session:
            raise TacitError("invalid_api_key", f"This link has been used already. {_AGAIN}")
        self._session = secrets.token_urlsafe(32)
        return self._session

    def require_the_session(self, given: str) -> None:
        if not (self._session and _is_same(given, self._session)):
            raise TacitError("invalid_api_key", f"This session has ended. {_AGAIN}")


class Admission:
    def __init__(self, app: ASGIApp, ticket: Ticket) -> None:
        self._app, self._ticket = app, ticket

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, path = Headers(scope=scope), scope["path"]
        try:
            _require_our_own_page(headers)
            if path.startswith("/v1/") and path != EXCHANGE:
                self._ticket.require_the_session(bearer_in(headers))
        except TacitError as error:
            return await response_for(error)(scope, receive, send)
        return await self._app(scope, receive, send)


def _require_our_own_page(headers: Headers) -> None:
    """A site can point its own name at loopback, but its requests still carry that name.

    Any port will do, since `ssh -L` may forward another.
    """
    host = headers.get("host", "")
    name, _, port = host.rpartition(":")
    is_loopback = (name if port.isdigit() else host) in _LOOPBACK
    if not is_loopback or headers.get("origin") not in (None, f"http://{host}"):
        raise TacitError(
            "forbidden", "Only its own pages may ask this. Open the link that it printed."
        )


def _is_same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(), secret.encode())
