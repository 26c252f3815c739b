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
    is_public_name = "." in host and not _is_address(host) and not host.endswith((".local", ".lan"))
    secure = port == 443 or (port is None and is_public_name and not is_loopback(text))
    path = re.sub(r"/+", "/", parts.path).rstrip("/")
    path = re.sub(r"(?i)/(?:chat/completions|completions|models)$", "", path)
    path = re.sub(r"/V1$", "/v1", path)
    if not re.search(r"/v\d+\w*(?:/|$)", path):
        path += "/v1"
    scheme = parts.scheme or ("https" if secure else "http")
    return urlunsplit((scheme, parts.netloc, path, parts.query, ""))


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
