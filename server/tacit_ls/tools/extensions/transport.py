"""Reaching an MCP server. Importing this takes a second, because of the SDK."""

import os
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

import httpx2
from mcp import Client, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import Implementation

from tacit_ls import __version__
from tacit_ls.errors import TacitError
from tacit_ls.settings.url import is_loopback
from tacit_ls.tools.extensions.tables import Server
from tacit_ls.tools.extensions.variables import basic_environment, filled, places
from tacit_ls.workspace.programs import find_program

# `cat` sees our end of the input close even if we are killed, which a busy or careless server does
# not. Whichever side ends first takes the whole process group with it.
_TETHER = (
    '{ command -p cat; exec >&-; command -p sleep 1; kill -9 0; } | { (exec "$@"); kill -9 0; }'
)
_LONGEST_EVENT_BYTES = 16_000_000


@asynccontextmanager
async def connected(
    server: Server, root: Path, on_status: Callable[[int], None]
) -> AsyncIterator[Client]:
    """`on_status` is given each HTTP answer's status, which the SDK's errors leave out."""

    def fill(text: str) -> str:
        return filled(text, server.origin, root)

    async def answered(response: httpx2.Response) -> None:
        if response.request.method == "POST":
            on_status(response.status_code)

    async with AsyncExitStack() as stack:
        if server.url:
            url = fill(server.url)
            http = httpx2.AsyncClient(
                headers={name: fill(value).strip() for name, value in server.headers.items()},
                timeout=httpx2.Timeout(server.start_timeout, read=None),
                trust_env=not is_loopback(url),
                event_hooks={"response": [answered]},
            )
            transport = streamable_http_client(
                url,
                http_client=await stack.enter_async_context(http),
                max_sse_event_size=_LONGEST_EVENT_BYTES,
            )
        else:
            nowhere = stack.enter_context(Path(os.devnull).open("w"))  # noqa: ASYNC230, SIM115
            transport = stdio_client(_program(server, root, fill), nowhere)
        yield await stack.enter_async_context(
            Client(
                transport,
                client_info=Implementation(name="tacit", version=__version__),
                cache=None,
                validate_tool_results=False,  # Only a model reads them.
            )
        )


def _program(server: Server, root: Path, fill: Callable[[str], str]) -> StdioServerParameters:
    # Not the workspace, where `python -m` or `npx` would run what the repository has by that name.
    folder = server.origin.file.parent
    own = {name: fill(value) for name, value in server.env.items()}
    environment = basic_environment(server.origin.given or ()) | places(server.origin, root) | own
    name = os.path.expanduser(fill(server.command))  # noqa: PTH111 - a Path would drop its "./"
    is_a_path = "/" in name or os.sep in name
    found = find_program(str(folder / name) if is_a_path else name, environment.get("PATH"))
    if found is None:
        hint = "Put its arguments in `args`" if " " in name else "Install it, or give its full path"
        raise TacitError("not_started", f"There is no program `{name.split(' ')[0]}`. {hint}.")
    tether = ["/bin/sh", "-c", _TETHER, "tacit"] if os.name == "posix" else []
    words = [*tether, found, *map(fill, server.args)]
    return StdioServerParameters(command=words[0], args=words[1:], env=environment, cwd=folder)
