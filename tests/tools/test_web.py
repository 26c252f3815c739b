"""No socket here can reach anything but the test's own server: see `Internet`."""

import asyncio
import gzip
import json
import socket
import ssl
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import parse_qs, urlsplit

import pytest
import trustme

from tacit_ls.errors import TacitError
from tacit_ls.tools import fetching
from tacit_ls.tools.addresses import is_public, written_address
from tacit_ls.tools.web import download, http_request, read_page, search_web

PUBLIC, OTHER_PUBLIC = "93.184.216.34", "2606:2800:220:1::1"


@dataclass
class Heard:
    method: str
    path: str
    headers: dict
    body: bytes


class Internet:
    """Names are looked up in a table, and every connection ends at one server on loopback."""

    def __init__(self):
        self.names = {"docs.test": [PUBLIC], "other.test": [OTHER_PUBLIC, PUBLIC]}
        self.looked_up, self.dialled, self.heard, self.pages = [], [], [], {}
        self.server = None

    async def start(self, tls=None):
        self.stop()
        self.server = await asyncio.start_server(self.answer, "127.0.0.1", 0, ssl=tls)

    def stop(self):
        if self.server:
            self.server.close()

    def serves(self, path, content=b"", status=200, **headers):
        self.pages[path] = (
            status,
            headers,
            content.encode() if isinstance(content, str) else content,
        )

    def look_up(self, host, port, *_, **__):
        self.looked_up.append(host)
        if host not in self.names:
            raise socket.gaierror
        return [
            (socket.AF_INET, socket.SOCK_STREAM, 6, "", (each, port)) for each in self.names[host]
        ]

    def dial(self, caller, address):
        self.dialled.append(address[:2])
        if caller.family != socket.AF_INET:
            raise ConnectionRefusedError
        socket.SocketType.connect(caller, self.server.sockets[0].getsockname())

    async def answer(self, reader, writer):
        first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
        method, path, _ = first.split()
        sent = {name.lower(): value for name, value in (each.split(": ", 1) for each in lines)}
        body = await reader.readexactly(int(sent.get("content-length", 0)))
        self.heard.append(Heard(method, path, sent, body))
        status, headers, content = self.pages.get(urlsplit(path).path, (404, {}, b"no"))
        fields = "".join(
            f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items()
        )
        writer.write(f"HTTP/1.1 {status} Said\r\n{fields}\r\n".encode() + (content or b""))
        if content is None:
            await reader.read()
        writer.close()


@pytest.fixture(autouse=True)
async def web(monkeypatch):
    web = Internet()
    await web.start()
    monkeypatch.setattr(socket, "getaddrinfo", web.look_up)
    monkeypatch.setattr(socket.socket, "connect", lambda *given: web.dial(*given))
    yield web
    web.stop()


async def allowed(tool, kit, **arguments):
    return await (await tool.run(kit, arguments)).carry_out()


async def failure(tool, kit, **arguments):
    with pytest.raises(TacitError) as caught:
        await allowed(tool, kit, **arguments)
    return caught.value


async def test_the_user_sees_the_whole_request_before_anything_is_sent(kit, web):
    web.serves("/api", '{"id": 7}', 201, Content_Type="application/json", Set_Cookie="s=1")
    arguments = {"method": "post", "headers": {"X-Tag": "a"}, "body": {"name": "Zoë\u202e"}}

    action = await http_request.run(kit, {"url": "http://docs.test/api?v=2", **arguments})

    assert action.subject == "docs.test"
    assert action.question.splitlines()[1:] == [
        *("POST http://docs.test/api?v=2", "X-Tag: a", "Content-Type: application/json", ""),
        '{"name": "Zoë\\u202e"}',
    ]
    assert web.looked_up == web.dialled == []
    assert await action.carry_out() == (
        '201 Said from http://docs.test/api?v=2\ncontent-type: application/json\n\n{"id": 7}'
    )
    [heard] = web.heard
    assert (heard.method, json.loads(heard.body)) == ("POST", {"name": "Zoë\u202e"})
    assert (heard.headers["host"], heard.headers["x-tag"]) == ("docs.test", "a")


async def test_no_key_cookie_netrc_or_proxy_goes_along(new_kit, web, write, monkeypatch):
    monkeypatch.setenv("NETRC", str(write("netrc", "default login al password pw")))
    monkeypatch.setenv("http_proxy", "http://other.test:3128")
    kit = new_kit(api_key="our-own-key", headers={"X-Team": "a"}, proxy="http://other.test:3128")
    web.serves("/", status=302, Location="/next", Set_Cookie="s=1")

    action = await http_request.run(kit, {"url": "http://docs.test/"})
    await action.carry_out()

    assert "without your proxy" in action.question
    assert web.dialled == [(PUBLIC, 80)] * 2
    assert {*web.heard[1].headers} == {"host", "user-agent", "accept", "accept-encoding"}
    assert (await failure(read_page, kit, url="http://docs.test/?k=our-own-key")).code == "own_key"


@pytest.mark.parametrize(
    "arguments",
    [
        {"url": "file:///notes.txt"},
        {"url": "ftp://docs.test/"},
        {"url": "http://al:pw@docs.test/"},
        {"url": "http://docs.test:99999/"},
        {"url": "http://docs.test/\r\nX: y"},
        {"url": "http://xn--/"},
        {"url": ""},
        {"url": "http://docs.test/", "headers": {"Host": "other.test"}},
        {"url": "http://docs.test/", "headers": {"A": "b\r\nC: d"}},
        {"url": "http://docs.test/", "method": "CONNECT"},
        {"url": "http://docs.test/", "body": "x" * 20_000},
    ],
)
async def test_a_bad_request_is_refused_without_troubling_the_user(kit, arguments):
    with pytest.raises(TacitError):
        await http_request.run(kit, arguments)


@pytest.mark.parametrize(
    "host",
    """
    127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 240.0.0.1
    255.255.255.255 198.18.0.1 192.0.0.100 2130706433 0x7f.1 0177.0.0.1 127.1 127.0.0.1. 0
    :: ::1 fe80::1 fd00::1 fec0::1 ff0e::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1
    2002:a00:1::1 2001::1
    """.split(),  # noqa: SIM905
)
def test_these_are_not_public(host):
    assert not is_public(written_address(host))


@pytest.mark.parametrize(
    "address", [PUBLIC, OTHER_PUBLIC, f"64:ff9b::{PUBLIC}", f"::ffff:{PUBLIC}"]
)
def test_these_are_public(address):
    assert is_public(ip_address(address))


@pytest.mark.parametrize(
    "host", ["127.0.0.1", "0x7f000001", "[::ffff:7f00:1]", "wiki.test", "mixed.test"]
)
async def test_a_private_address_is_not_dialled_directly_or_after_a_redirect(kit, web, host):
    web.names |= {"wiki.test": ["10.0.0.5"], "mixed.test": [PUBLIC, "10.0.0.5"]}
    web.serves("/", status=302, Location=f"http://{host}/")

    assert (await failure(read_page, kit, url=f"http://{host}/")).code == "private_address"
    with pytest.raises(TacitError, match="TACIT_WEB_PRIVATE_HOSTS"):
        await (await allowed(read_page, kit, url="http://docs.test/")).carry_out()
    assert web.dialled == [(PUBLIC, 80)]


@pytest.mark.parametrize(
    ("entry", "is_allowed"),
    [
        *[(each, True) for each in ("Wiki.test", "wiki.test:81", "10.0.0.5", "10.0.0.5:81")],
        *[(each, True) for each in ("10.0.0.0/8", "http://wiki.test:81/")],
        *[(each, False) for each in ("wiki.test:80", "test", "10.0.1.0/24", "10.0.0.5/99", "[")],
    ],
)
async def test_the_user_can_list_a_private_host(new_kit, web, entry, is_allowed):
    web.names["wiki.test"] = ["10.0.0.5"]
    kit = new_kit(web_private_hosts=entry)

    error = await failure(read_page, kit, url="http://wiki.test:81/none")

    assert error.code == ("http_error" if is_allowed else "private_address")
    assert web.dialled == [("10.0.0.5", 81)] * is_allowed


async def test_a_name_that_turns_private_is_never_dialled_there(kit, web, monkeypatch):
    def look_up_and_turn(*given, **options):
        found = web.look_up(*given, **options)
        web.names["docs.test"] = ["10.0.0.5"]
        return found

    monkeypatch.setattr(socket, "getaddrinfo", look_up_and_turn)
    web.serves("/", status=302, Location="/again")

    assert (await failure(read_page, kit, url="http://docs.test/")).code == "private_address"
    assert web.dialled == [(PUBLIC, 80)]


async def test_a_certificate_is_checked_against_the_name(new_kit, web, tmp_path):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("docs.test", PUBLIC).configure_cert(tls)
    await web.start(tls)
    web.serves("/", "hello")
    web.serves("/down", status=302, Location="http://docs.test/")
    kit = new_kit(ca_bundle=tmp_path / "ca.pem")

    assert await allowed(read_page, kit, url="docs.test/") == "https://docs.test/\nhello"
    assert (await failure(read_page, kit, url="https://other.test/")).code == "bad_certificate"
    assert (await failure(read_page, new_kit(), url="https://docs.test/")).code == "bad_certificate"
    plain = await allowed(http_request, kit, url="https://docs.test/down", headers={"A": "b"})
    assert plain.question.endswith("GET http://docs.test/")


async def test_another_host_is_asked_about_and_gets_no_header_or_body(kit, web):
    web.serves("/old", status=307, Location="http://other.test:81/new")
    web.serves("/new", "moved")
    arguments = {"method": "PUT", "headers": {"Authorization": "mine"}, "body": "draft"}

    further = await allowed(http_request, kit, url="http://docs.test/old", **arguments)

    assert (further.subject, web.looked_up) == ("other.test:81", ["docs.test"])
    assert further.question.endswith("GET http://other.test:81/new")
    assert (await further.carry_out()).endswith("moved")
    assert (web.heard[1].method, web.heard[1].body) == ("GET", b"")
    assert "authorization" not in web.heard[1].headers


async def test_a_change_that_is_redirected_within_a_host_is_asked_about_again(kit, web):
    web.serves("/one", status=308, Location="/all")
    web.serves("/form", status=303, Location="/done")
    web.serves("/done", "thanks")

    further = await allowed(http_request, kit, url="http://docs.test/one", method="DELETE")
    done = await allowed(http_request, kit, url="http://docs.test/form", method="POST", body="a")

    assert further.question.endswith("DELETE http://docs.test/all")
    assert done.endswith("thanks")
    assert [each.method for each in web.heard] == ["DELETE", "POST", "GET"]


async def test_each_way_that_a_server_fails_has_its_own_message(kit, web, monkeypatch):
    web.serves("/loop", status=302, Location="/loop")
    web.serves("/file", status=302, Location="file:///notes.txt")
    web.serves("/short", "half", Content_Length=99)
    web.serves("/half", gzip.compress(b"word " * 99)[:-12], Content_Encoding="gzip")
    web.serves("/silent", None)

    async def code(url):
        return (await failure(read_page, kit, url=url)).code

    assert await code("http://docs.test/loop") == "too_many_redirects"
    assert await code("http://docs.test/file") == "bad_url"
    assert (
        await code("http://docs.test/short") == await code("http://docs.test/half") == "bad_reply"
    )
    assert (
        await code("http://none.test/") == await code(f"http://[{OTHER_PUBLIC}]/") == "unreachable"
    )
    monkeypatch.setattr(fetching, "SECONDS", 0.1)
    assert await code("http://docs.test/silent") == "too_slow"


async def test_a_download_is_staged_and_not_written(kit, web, project):
    packed = gzip.compress("Zoë\r\n".encode("latin-1"))
    web.serves("/a", packed, Content_Encoding="gzip", Content_Type="text/csv; charset=latin-1")

    action = await download.run(kit, {"url": "http://docs.test/a", "path": "data/a.csv"})
    await action.carry_out()

    assert "data/a.csv" in action.question
    assert kit.stage.peek("data/a.csv") == "Zoë\r\n"
    assert not [*project.iterdir()]


async def test_what_a_review_cannot_hold_is_not_downloaded(kit, web):
    web.serves("/png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    web.serves("/pdf", "%PDF-1.7", Content_Type="application/pdf")
    web.serves("/huge", gzip.compress(b"a" * 6_000_000, 1), Content_Encoding="gzip")

    async def code(page, path="a.txt"):
        return (await failure(download, kit, url=f"http://docs.test/{page}", path=path)).code

    assert await code("png", "../a.txt") == "outside_workspace"
    assert not web.dialled
    assert [await code(each) for each in ("png", "pdf", "huge", "none")] == [
        *("not_text", "not_text", "too_large", "http_error")
    ]
    assert not kit.stage.changes


async def test_a_page_is_read_without_its_machinery(kit, web):
    page = """<html><head><meta charset="koi8-r"><title>Мир</title><style>p {}</style></head>
        <body><nav>Home</nav><h1>Use</h1><script>track()</script>
        <p>Call my_name &amp; see <a href="../api">the API</a>.<pre>if a:\n    b()</pre></body>"""
    web.serves("/guide/use", page.encode("koi8-r"), Content_Type="text/html")

    assert await allowed(read_page, kit, url="http://docs.test/guide/use") == (
        "http://docs.test/guide/use\nМир\n\n# Use\n\n"
        "Call my_name & see [the API](http://docs.test/api).\n\n```\nif a:\n    b()\n```"
    )


async def test_a_long_untidy_page_is_read_to_its_end_by_offset(kit, web):
    web.serves(
        "/", "".join(f"<div>w<b>{n}</b><!-- why -->" for n in range(1000)), Content_Type="text/html"
    )
    words, offset = [], 0

    while offset != "":
        page = await allowed(read_page, kit, url="http://docs.test/", offset=offset)
        words += [each for each in page.split() if each.startswith("w")]
        offset = page.partition("offset=")[2].rstrip(".")

    assert words == [f"w{n}" for n in range(1000)]
    assert len(web.heard) > 1


@pytest.mark.parametrize("address", ["10.0.0.5:8080/sx", "http://10.0.0.5:8080/sx/search"])
async def test_a_search_goes_to_the_users_own_engine_which_stays_closed_to_the_rest(
    new_kit, web, address
):
    kit = new_kit(searxng_url=address)
    found = [{"title": "Tea", "url": "https://docs.test/tea", "content": "Hot\n water"}, {}]
    web.serves("/sx/search", json.dumps({"results": found}))

    shown = await allowed(search_web, kit, query="tea & format=html")

    assert shown == "Tea\nhttps://docs.test/tea\nHot water"
    asked = parse_qs(urlsplit(web.heard[0].path).query)
    assert asked == {"q": ["tea & format=html"], "format": ["json"]}
    assert (await failure(read_page, kit, url="http://10.0.0.5:8080/")).code == "private_address"


async def test_a_search_says_what_the_user_must_set(new_kit, web):
    web.serves("/search", "<h1>Forbidden</h1>", 403)
    kit = new_kit(searxng_url="http://docs.test")

    assert "TACIT_SEARXNG_URL" in (await failure(search_web, new_kit(), query="tea")).message
    assert "search.formats" in (await failure(search_web, kit, query="tea")).message
