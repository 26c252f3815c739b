"""HTTP to one model server: credentials, proxies, certificates and retries."""

import asyncio
import ssl
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import aclosing, asynccontextmanager, suppress
from json import dumps
from typing import Any

import httpx
import truststore
from pydantic import SecretStr

from tacit_ls import __version__
from tacit_ls.errors import TacitError
from tacit_ls.home import Home, expanded
from tacit_ls.logs import log
from tacit_ls.model import failures
from tacit_ls.model.answer import Answer
from tacit_ls.settings.keys import load_key
from tacit_ls.settings.schema import Settings
from tacit_ls.settings.url import for_display, is_loopback

Explain = Callable[[int, str], TacitError]
"""Words a refusal from its status and text, for a route with failures of its own."""

_RETRY_PAUSES = (0.25, 1.0)
_LONGEST_PAUSE = 10.0
_CONNECT_SECONDS = 10.0
# vLLM and llama.cpp drop a connection that has been idle for 5 seconds.
KEEP_ALIVE_SECONDS = 4.0


class Connection:
    _trusts_heartbeats = False
    """A proxy goes on sending them for a model that has hung."""

    def __init__(self, url: str, settings: Settings) -> None:
        self.url = for_display(url)
        self._base, self._settings = httpx.URL(url), settings
        try:
            self._http = httpx.AsyncClient(
                headers=headers_for(settings),
                verify=certificates(settings),
                proxy=proxy_for(url, settings),
                trust_env=not is_loopback(url),
                timeout=httpx.Timeout(settings.timeout, connect=_CONNECT_SECONDS, pool=None),
                limits=httpx.Limits(keepalive_expiry=KEEP_ALIVE_SECONDS),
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
        method = "GET" if body is None else "POST"
        request = self._http.build_request(method, self._address(path), **as_json(body))
        try:
            response = await self._send_with_retries(request, is_patient=is_patient)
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

    async def fetch(
        self, method: str, path: str, query: Mapping[str, str | int] | None = None, **content: Any
    ) -> Answer:
        """Asks once and reads all of the answer, whatever its status. `content` is httpx's."""
        address = self._address(path).copy_merge_params(query or {})
        request = self._http.build_request(method, address, **content)
        try:
            async with aclosing(await self._send(request)) as response:
                answer = Answer(response, self.url, self._settings.timeout, self._trusts_heartbeats)
                await answer.aread()
        except (httpx.RequestError, ssl.SSLError) as error:
            raise self._failure(error) from error
        return answer

    def refusal(self, status: int, body: str, explain: Explain | None = None) -> TacitError:
        said = failures.explanation(body, self._settings.secrets)[:400]
        return explain(status, said) if explain else failures.from_status(status, said, self.url)

    def _failure(self, error: Exception) -> TacitError:
        return failures.from_transport(error, self.url, self._settings.timeout)

    def _address(self, path: str) -> httpx.URL:
        base = self._base.path
        full = base.removesuffix("/v1") + path if path.startswith("/") else f"{base}/{path}"
        return self._base.copy_with(path=full)

    async def _send_with_retries(
        self, request: httpx.Request, *, is_patient: bool
    ) -> httpx.Response:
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


def as_json(body: object) -> dict[str, Any]:
    """httpx's arguments for a body. Its own `json` fails on half of a surrogate pair."""
    if body is None:
        return {}
    return {"content": dumps(body), "headers": {"Content-Type": "application/json"}}


def settings_for(
    url: str, settings: Settings, home: Home, key: SecretStr | None = None
) -> Settings:
    """The model server's key and headers are for it alone. Another gets `key`, or its saved one."""
    own: dict[str, object] = {}
    if url != settings.model_url:
        own = {"api_key": key or load_key(home, url), "headers": {}}
    elif key:
        own = {"api_key": key}
    return Settings.model_validate(dict(settings) | own)


def headers_for(settings: Settings) -> dict[str, str]:
    headers = {"user-agent": f"tacit/{__version__}"}
    if settings.api_key and (key := settings.api_key.get_secret_value().removeprefix("Bearer ")):
        headers["authorization"] = f"Bearer {key}"
    for name, value in settings.headers.items():
        headers[name.lower()] = value.get_secret_value().strip()
    return headers


def proxy_for(url: str, settings: Settings) -> str | None:
    return settings.proxy.get_secret_value() if settings.proxy and not is_loopback(url) else None


def certificates(settings: Settings) -> ssl.SSLContext:
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if settings.ca_bundle:
        try:
            context.load_verify_locations(expanded(settings.ca_bundle))
        except OSError as error:
            message = f"TACIT_CA_BUNDLE must name a PEM file, and {settings.ca_bundle} is not one."
            raise TacitError("bad_settings", message) from error
    return context
