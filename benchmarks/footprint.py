"""Start-up time against a bare pygls server in the same run, then memory and idle CPU."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import psutil

ROUNDS = 15
IDLE_SECONDS = 10
TACIT = [str(Path(sys.executable).with_name("tacit")), "lsp"]
BARE = [
    sys.executable,
    "-c",
    "from pygls.lsp.server import LanguageServer; LanguageServer('bare', '1').start_io()",
]


class Server:
    def __init__(self, command: list[str]) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.request(
            "initialize", {"capabilities": {}, "initializationOptions": {"review": "client"}}
        )

    def notify(self, method: str, params: object, **more: object) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def request(self, method: str, params: object) -> Any:
        assert self.process.stdout
        self.notify(method, params, id=1)
        while True:
            length = int(self.process.stdout.readline().split(b":")[1])
            while self.process.stdout.readline().strip():
                pass
            if (message := json.loads(self.process.stdout.read(length))).get("id") == 1:
                return message["result"]

    def command(self, name: str, **argument: object) -> Any:
        return self.request("workspace/executeCommand", {"command": name, "arguments": [argument]})


def seconds_to_initialize(command: list[str]) -> float:
    started = time.perf_counter()
    server = Server(command)
    seconds = time.perf_counter() - started
    server.process.communicate()
    return seconds


def after_work(folder: Path) -> Server:
    """With a large file parsed, the store and git in use, and a model server looked for."""
    subprocess.run(["git", "init", "--quiet", folder], check=True)
    server, uri = Server(TACIT), (folder / "large.py").as_uri()
    server.notify("initialized", {})
    text = Path(subprocess.__file__).read_text()
    document = {"uri": uri, "languageId": "python", "version": 1, "text": text}
    server.notify("textDocument/didOpen", {"textDocument": document})
    for line in range(400, 420):
        here = {"line": line, "character": 0}
        where = {"textDocument": {"uri": uri}, "range": {"start": here, "end": here}}
        server.request("textDocument/codeAction", where | {"context": {"diagnostics": []}})
        suggestion = server.command("tacit.apply", uri=uri, code=f"def call():\n    return {line}")
        server.command("tacit.reject", id=suggestion["id"])
    server.command("tacit.status")
    return server


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(TACIT_HOME=f"{folder}/home", TACIT_MODEL_URL="http://127.0.0.1:0")
        rounds = [[seconds_to_initialize(each) for each in (TACIT, BARE)] for _ in range(ROUNDS)]
        ours, bare = (statistics.median(times) for times in zip(*rounds, strict=True))
        server = after_work(Path(folder, "project"))
        time.sleep(1)  # A pause after a request is used to look at the files.
        process = psutil.Process(server.process.pid)
        busy_before = sum(process.cpu_times()[:2])
        time.sleep(IDLE_SECONDS)
        busy = sum(process.cpu_times()[:2]) - busy_before
        megabytes = process.memory_info().rss / 1e6
        server.process.communicate()
    print(f"initialize: {ours / bare:.2f} times bare pygls ({ours:.3f} s and {bare:.3f} s)")
    print(f"resident:   {megabytes:.0f} MB")
    print(f"idle CPU:   {busy:.2f} s in {IDLE_SECONDS} s")
    sys.exit(ours / bare > 1.3 or megabytes > 150 or busy > 0.01)


if __name__ == "__main__":
    main()
