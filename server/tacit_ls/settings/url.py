"""A model server's address, as people paste it."""

import ipaddress
import re
from urllib.parse import urlsplit, urlunsplit

_EXAMPLE = "write it like http://localhost:8000"


def normalise_url(pasted: str) -> str:
    """The base that `/models` and `/chat/completions` are appended to."""
    text = pasted.strip().strip("\"'<>").strip()
    has_scheme = "://" in text
    try:
        parts = urlsplit(text if has_scheme else f"//{text}")
        host, port = parts.hostname, parts.port
    except ValueError:
        raise ValueError(f"its host or port is not valid: {_EXAMPLE}") from None
    if not host or re.search(r"\s", text) or parts.scheme not in ("", "http", "https"):
        raise ValueError(f"it is not an http or https address: {_EXAMPLE}")
    scheme = parts.scheme or _likely_scheme(host, port)
    return urlunsplit((scheme, parts.netloc, _base_path(parts.path), parts.query, ""))


def _likely_scheme(host: str, port: int | None) -> str:
    if port is not None:
        return "https" if port == 443 else "http"
    if _is_address(host) or is_loopback(host) or host.endswith((".local", ".lan")):
        return "http"
    return "https" if "." in host else "http"


def _base_path(path: str) -> str:
    """Without the name of a route, and with `/v1` unless it has a version already."""
    path = re.sub(r"/+", "/", path).rstrip("/")
    path = re.sub(r"(?i)/(?:chat/completions|completions|embeddings|models)$", "", path)
    path = re.sub(r"/V1$", "/v1", path)
    return path if re.search(r"/v\d+\w*(?:/|$)", path) else f"{path}/v1"


def is_loopback(url: str) -> bool:
    host = (urlsplit(url if "://" in url else f"//{url}").hostname or "").rstrip(".")
    if _is_address(host):
        address = ipaddress.ip_address(host)
        return address.is_loopback or address.is_unspecified
    return host == "localhost" or host.endswith(".localhost")


def for_display(url: str) -> str:
    """Without the password or the query, either of which may be a secret."""
    parts = urlsplit(url)
    return urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], parts.path, "", ""))


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True
