"""Each way a model server can fail, in words that name the setting to change."""

import json
import re
import ssl
from collections.abc import Iterable

import httpx

from tacit_ls.errors import TacitError

_TOO_LONG = re.compile(
    r"context (?:length|size|window)|max(?:imum)?[_ ]model[_ ]len|too (?:long|large)"
    r"|too many tokens|max_tokens.*(?:exceed|greater|at least)",
    re.IGNORECASE,
)
_NO_SUCH_MODEL = re.compile(
    r"model.*(?:not found|not exist)|(?:unknown|invalid) model", re.IGNORECASE
)


def from_transport(error: Exception, url: str, timeout: float) -> TacitError:
    if reason := _tls_reason(error):
        return TacitError(
            "bad_certificate", f"No secure connection to {url} could be made: {reason}"
        )
    if isinstance(error, httpx.ProxyError):
        return TacitError(
            "model_unreachable",
            f"The proxy did not connect to {url}. Check TACIT_PROXY, HTTPS_PROXY and NO_PROXY.",
        )
    if isinstance(error, httpx.ReadTimeout | httpx.WriteTimeout):
        return silent(url, timeout)
    if isinstance(error, httpx.ReadError | httpx.WriteError | httpx.RemoteProtocolError):
        return TacitError(
            "model_unreachable",
            f"The server at {url} took the connection, then dropped it before it had answered. "
            "It may have crashed or be starting: see its log. If it is well, check the scheme and "
            "port in TACIT_MODEL_URL.",
        )
    return TacitError(
        "model_unreachable",
        f"No model server answered at {url}. Start it, or set TACIT_MODEL_URL to its address. "
        "`tacit doctor` checks the connection.",
    )


def from_status(status: int, said: str, url: str) -> TacitError:
    """`said` is the server's own explanation, already free of our credentials."""
    quoted = f" It said: {said}" if said else ""
    if status in (401, 403):
        detail = "" if said == "Unauthorized" else quoted
        return TacitError(
            "bad_key",
            f"The model server at {url} wants another API key (HTTP {status}). Set TACIT_API_KEY, "
            f"or save one with `tacit setup` (in a script, --key-stdin).{detail}",
        )
    if status == 413 or (status != 429 and _TOO_LONG.search(said)):
        return TacitError(
            "too_long",
            "The request is too long for the model. Select less code, or set "
            f"TACIT_CONTEXT_WINDOW to a smaller number of tokens.{quoted}",
        )
    if _NO_SUCH_MODEL.search(said):
        return TacitError(
            "unknown_model",
            f"The server at {url} does not have that model. Set TACIT_MODEL to one that "
            f"`tacit doctor` lists, or unset it.{quoted}",
        )
    if status in (404, 405) or 300 <= status < 400:
        return not_a_model_server(url, f"HTTP {status}")
    if status == 429:
        message = f"The model server at {url} is busy (HTTP 429). Try again in a moment.{quoted}"
        return TacitError("model_busy", message)
    how = "failed in mid-reply" if status == 200 else f"failed (HTTP {status})"
    return TacitError("model_failed", f"The model server at {url} {how}. See its log.{quoted}")


def silent(url: str, seconds: float) -> TacitError:
    return TacitError(
        "model_silent",
        f"The model server at {url} sent nothing new for {seconds:g} seconds. "
        "If it is only slow, raise TACIT_TIMEOUT.",
    )


def endless(url: str, seconds: float) -> TacitError:
    return TacitError(
        "model_silent",
        f"The model server at {url} was still writing after {seconds:g} seconds. "
        "Ask for less at once. If it is only slow, raise TACIT_TIMEOUT.",
    )


def too_large(url: str, limit: int) -> TacitError:
    return TacitError(
        "too_large",
        f"The model server at {url} sent more than {limit / 1e6:g} MB in one reply, so Tacit hung "
        "up. See its log, and check that TACIT_MODEL_URL is a model server's address.",
    )


def not_a_model_server(url: str, answer: str) -> TacitError:
    return TacitError(
        "not_a_model_server",
        f"{url} answered with {answer}, not as an OpenAI-compatible server does. "
        "Check the scheme, port and path in TACIT_MODEL_URL.",
    )


def unknown_model(name: str, url: str, served: list[str]) -> TacitError:
    return TacitError(
        "unknown_model",
        f"The server at {url} has no model `{name}`. Unset TACIT_MODEL and the setting "
        f"`model`, or name one of: {', '.join(served[:20])}.",
    )


def explanation(body: str, secrets: Iterable[str]) -> str:
    """The message in an error's body, which each server nests in its own way, less our keys."""
    try:
        found = json.loads(body)
    except (ValueError, RecursionError):
        found = "" if body.lstrip().startswith("<") else body
    while isinstance(found, dict):
        found = found.get("error") or found.get("message") or found.get("detail") or ""
    said = " ".join(str(found).split())
    for secret in secrets:
        said = said.replace(secret, "(key)")
    return said


def _tls_reason(error: BaseException) -> str | None:
    cause: BaseException | None = error
    while cause is not None:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return (
                f"its certificate is not trusted ({getattr(cause, 'verify_message', cause)}). Add "
                "its authority to the system's certificates, or name that in TACIT_CA_BUNDLE."
            )
        if isinstance(cause, ssl.SSLError) and isinstance(error, httpx.ConnectError):
            return "if it speaks plain HTTP, start TACIT_MODEL_URL with http://."
        cause = cause.__cause__ or cause.__context__
    return None
