"""HTTP to one model server: credentials, proxies, certificates and retries."""

import asyncio
import ssl
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from json import dumps
from typing import Any

import httpx
import truststore

from tacit_ls import __version__
from tacit_ls.errors import TacitError
from tacit_ls.logs import log
from tacit_ls.model import failures
from tacit_ls.model.answer import Answer
from tacit_ls.settings.schema import Settings
from tacit_ls.settings.url import for_display, is_loopback

Explain = Callable[[int, str], TacitError]
"""Words a refusal from its status and text, for a route with failures of its own."""

_RETRY_PAUSES = (0.25, 1.0)
_LONGEST_PAUSE = 10.0
_CONNECT_SECONDS = 10.0
# vLLM and llama.cpp drop a connection that has been idle for 5 seconds.
_KEEP_ALIVE_SECONDS = 4.0


class Connection:
    _trusts_heartbeats = False
    """A proxy goes on sending them for a model that has hung."""

    def __init__(self, url: str, settings: Settings) -> None:
        self.url = for_display(url)
        self._base, self._settings = httpx.URL(url), settings
        headers = {"user-agent": f"tacit/{__version__}", **credentials(settings)}
        is_local = is_loopback(url)
        try:
            self._http = httpx.AsyncClient(
                headers=headers,
                verify=certificates(settings),
                proxy=None if is_local or not settings.proxy else settings.proxy.get_secret_value(),
                trust_env=not is_local,
                timeout=httpx.Timeout(settings.timeout, connect=_CONNECT_SECONDS, pool=None),
                limits=httpx.Limits(keepalive_expiry=_KEEP_ALIVE_SECONDS),
            )
        except (ValueError, httpx.InvalidURL):
            message = "TACIT_PROXY or HTTPS_PROXY is not valid: write it like http://proxy:3128."
            raise TacitError("bad_settings", message) from None

    async def close(self) -> None:
        await self._http.aclose()

    async def json(self, path: str, body: object = None) -> dict[str, Any]:
        async with self.request(path, body) as response:
            return await self.read_json(response)

    async def read_json(self, response: httpx.Response) -> dict[str, Any]:
        await response.aread()
        with suppress(ValueError, RecursionError):
            if isinstance(found := response.json(), dict):
                return found
        raise failures.not_a_model_server(self.url, "something other than JSON")

    @asynccontextmanager
    async def request(
        self,
        path: str,
        body: object = None,
        *,
        is_patient: bool = True,
        explain: Explain | None = None,
    ) -> AsyncIterator[Answer]:
        """GET, or POST with a body. Leaving the block hangs up, which stops the model.

        `path` is below the API's base, or with a leading slash beside it. Only a patient request
        waits for a busy or failing server and tries again.
        """
        try:
            response = await self._send_with_retries(path, body, is_patient=is_patient)
            try:
                answer = Answer(response, self.url, self._settings.timeout, self._trusts_heartbeats)
                if not answer.is_success:
                    await answer.aread()
                    raise self.refusal(answer.status_code, answer.text, explain)
                yield answer
            finally:
                await response.aclose()
        except (httpx.RequestError, ssl.SSLError) as error:
            raise self._failure(error) from error

    def refusal(self, status: int, body: str, explain: Explain | None = None) -> TacitError:
        said = failures.explanation(body)
        for secret in self._settings.secrets:
            said = said.replace(secret, "(key)")
        if explain:
            return explain(status, said[:400])
        return failures.from_status(status, said[:400], self.url)

    def _failure(self, error: Exception) -> TacitError:
        return failures.from_transport(error, self.url, self._settings.timeout)

    async def _send_with_retries(
        self, path: str, body: object, *, is_patient: bool
    ) -> httpx.Response:
        base = self._base.path
        full = base.removesuffix("/v1") + path if path.startswith("/") else f"{base}/{path}"
        request = self._http.build_request(
            "GET" if body is None else "POST",
            self._base.copy_with(path=full),
            # Escaped to ASCII, since a buffer may hold half of a surrogate pair.
            content=None if body is None else dumps(body),
            headers=None if body is None else {"Content-Type": "application/json"},
        )
        for pause in _RETRY_PAUSES:
            try:
                response = await self._send(request)
            except (httpx.RemoteProtocolError, httpx.ReadError):
                log("model.retry", status=None)
                continue
            if not is_patient or (response.status_code != 429 and response.status_code < 500):
                return response
            with suppress(ValueError):
                pause = max(pause, float(response.headers.get("Retry-After", "")))
            if pause > _LONGEST_PAUSE:
                return response
            await response.aclose()
            log("model.retry", status=response.status_code, pause=pause)
            await asyncio.sleep(pause)
        return await self._send(request)

    async def _send(self, request: httpx.Request) -> httpx.Response:
        """Headers can drip too, which httpx's own timeout does not notice."""
        try:
            async with asyncio.timeout(self._settings.timeout):
                return await self._http.send(request, stream=True)
        except TimeoutError:
            raise failures.silent(self.url, self._settings.timeout) from None


def credentials(settings: Settings) -> dict[str, str]:
    key = settings.api_key and settings.api_key.get_secret_value().removeprefix("Bearer ")
    own = {name.lower(): each.get_secret_value().strip() for name, each in settings.headers.items()}
    return ({"authorization": f"Bearer {key}"} if key else {}) | own


def certificates(settings: Settings) -> ssl.SSLContext:
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if settings.ca_bundle:
        try:
            context.load_verify_locations(settings.ca_bundle.expanduser())
        except OSError as error:
            message = f"TACIT_CA_BUNDLE must name a PEM file, and {settings.ca_bundle} is not one."
            raise TacitError("bad_settings", message) from error
    return context
