"""A fake editor that speaks real LSP to a real `tacit lsp`. It shares no code with the server."""

import asyncio
import itertools
import json
import re
import sys
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from tests.support.profiles import VS_CODE

_UNIT = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Refused(Exception):
    def __init__(self, error):
        super().__init__(error["message"])
        self.number, self.message = error["code"], error["message"]
        self.code = (error.get("data") or {}).get("code")


def unmark(marked):
    """One `$0` is a cursor and two are a selection. Returns the text and their offsets."""
    before, *rest = marked.split("$0")
    start = len(before)
    return marked.replace("$0", ""), start, start + (len(rest[0]) if len(rest) > 1 else 0)


def path_of(uri):
    return Path(url2pathname(urlsplit(uri).path))


class Editor:
    def __init__(self, root, forks=None):
        self.root, self._forks = root, forks
        self.texts, self.versions, self.received = {}, {}, []
        self.uri = self.range = self.answer = None
        self.on_apply_edit = self.apply_edit
        self._ids, self._waiting, self._news = itertools.count(1), {}, asyncio.Condition()

    async def spawn(self):
        pipe = asyncio.subprocess.PIPE
        if self._forks and self._forks.is_usable:
            self.process = await self._forks.start(["lsp"])
        else:
            command = (sys.executable, "-m", "tacit_ls", "lsp")
            self.process = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe)
        self._reading = asyncio.create_task(self._read())

    async def start(
        self, capabilities=VS_CODE, folders=None, settings=None, review="client", **params
    ):
        await self.spawn()
        folders = [self.root] if folders is None else folders
        result = await self.request(
            "initialize",
            {
                "processId": None,
                "rootUri": None,
                "capabilities": capabilities,
                "workspaceFolders": [{"uri": each.as_uri(), "name": each.name} for each in folders],
                "initializationOptions": {"review": review, "settings": settings},
                **params,
            },
        )
        self.capabilities = result["capabilities"]
        self.notify("initialized", {})
        return self

    async def stop(self):
        self.process.stdin.close()
        try:
            await asyncio.wait_for(self.process.wait(), 20)
        finally:
            if self.process.returncode is None:
                self.process.kill()
            self._reading.cancel()

    # What a user does

    @property
    def text(self):
        return self.texts[self.uri]

    def text_of(self, name):
        return self.texts[(self.root / name).as_uri()]

    def open(self, name, marked, language=""):
        self.uri = name if ":" in str(name) else (self.root / name).as_uri()
        text, start, end = unmark(marked)
        self.texts[self.uri], self.versions[self.uri] = text, 1
        self.range = self._range(text, start, end)
        item = {"uri": self.uri, "languageId": language, "version": 1, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": item})

    def select(self, text):
        start = self.text.index(text)
        self.range = self._range(self.text, start, start + len(text))

    def replace(self, old, new):
        start = self.text.index(old)
        self.type(start, start + len(old), new)

    def type(self, start, end, new, uri=None):
        uri = uri or self.uri
        text = self.texts[uri]
        self.texts[uri] = text[:start] + new + text[end:]
        self._changed(uri, {"range": self._range(text, start, end), "text": new})

    def save(self):
        path = path_of(self.uri)
        path.parent.mkdir(parents=True, exist_ok=True)
        # In one step, or a server that is still reading the last change may find the file empty.
        draft = self.root.parent / "draft"
        draft.write_bytes(self.text.encode())
        draft.replace(path.resolve())
        self.notify("textDocument/didSave", {"textDocument": {"uri": self.uri}})

    def close(self):
        self.notify("textDocument/didClose", {"textDocument": {"uri": self.uri}})
        del self.texts[self.uri]

    async def lessons(self, action=None, **more):
        return (await self.command("tacit.lessons", action=action, **more))["lessons"]

    def reload(self, text):
        self.texts[self.uri] = text
        self._changed(self.uri, {"text": text})

    def edit(self, instruction="change it", **more):
        return self.command(
            "tacit.edit", uri=self.uri, range=self.range, instruction=instruction, **more
        )

    def chat(self, message, **more):
        where = {"uri": self.uri, "range": self.range} if self.uri else {}
        return self.command("tacit.chat", message=message, **(where | more))

    def accept(self, suggestion, **more):
        return self.command("tacit.accept", id=suggestion["id"], **more)

    def reject(self, suggestion, **more):
        return self.command("tacit.reject", id=suggestion["id"], **more)

    def actions(self, diagnostics=(), **context):
        context["diagnostics"] = list(diagnostics)
        params = {"textDocument": {"uri": self.uri}, "range": self.range, "context": context}
        return self.request("textDocument/codeAction", params)

    async def lenses(self):
        found = await self.request("textDocument/codeLens", {"textDocument": {"uri": self.uri}})
        return [(each["range"]["start"]["line"], each["command"]["title"]) for each in found]

    async def titles(self):
        return [each["title"] for each in await self.actions()]

    def messages(self):
        return [each["message"] for each in self.sent("window/showMessage")]

    async def choose(self, title, diagnostics=()):
        [action] = [each for each in await self.actions(diagnostics) if title in each["title"]]
        return await self.command(action["command"]["command"], **action["command"]["arguments"][0])

    # The protocol

    def command(self, name, **argument):
        return self.request("workspace/executeCommand", {"command": name, "arguments": [argument]})

    def request(self, method, params):
        """Sent at once. The future has the request's `id`, for cancelling it."""
        future = _Answer()
        future.id = next(self._ids)
        self._waiting[future.id] = future
        self.send({"id": future.id, "method": method, "params": params})
        return future

    def notify(self, method, params):
        self.send({"method": method, "params": params})

    def send(self, message):
        self.send_raw(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def send_raw(self, body):
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def sent(self, method):
        return [each["params"] for each in self.received if each.get("method") == method]

    async def until(self, condition, seconds=60):
        async with asyncio.timeout(seconds), self._news:
            return await self._news.wait_for(condition)

    def apply_edit(self, edit):
        changes = edit.get("documentChanges") or [
            {"textDocument": {"uri": uri, "version": None}, "edits": edits}
            for uri, edits in edit["changes"].items()
        ]
        for change in changes:
            if change.get("kind") == "create":
                path = path_of(change["uri"])
                path.parent.mkdir(parents=True, exist_ok=True)
                path.touch(exist_ok=False)
                continue
            if "kind" in change:
                self._move(change.get("oldUri") or change["uri"], change.get("newUri"))
                continue
            uri, version = change["textDocument"]["uri"], change["textDocument"]["version"]
            if uri not in self.texts:
                looking_at = self.uri, self.range
                self.open(uri, path_of(uri).read_text("utf-8"))
                self.uri, self.range = looking_at
            if version not in (None, self.versions[uri]):
                return {"applied": False, "failureReason": "stale"}
            text = self.texts[uri]
            for each in reversed(change["edits"]):
                start, end = (self._offset(text, each["range"][edge]) for edge in ("start", "end"))
                self.type(start, end, each["newText"], uri)
        return {"applied": True}

    def _move(self, uri, new_uri):
        path, text = path_of(uri), self.texts.pop(uri, None)
        if text is not None:
            self.notify("textDocument/didClose", {"textDocument": {"uri": uri}})
        if new_uri is None:
            return path.unlink(missing_ok=True)
        (new := path_of(new_uri)).parent.mkdir(parents=True, exist_ok=True)
        path.rename(new)
        return None if text is None else self.open(new_uri, text)

    def _changed(self, uri, change):
        self.versions[uri] += 1
        identifier = {"uri": uri, "version": self.versions[uri]}
        self.notify(
            "textDocument/didChange", {"textDocument": identifier, "contentChanges": [change]}
        )

    def _range(self, text, start, end):
        codec, size = _UNIT[self.capabilities["positionEncoding"]]

        def position(offset):
            lines = re.split(r"\r\n|\r|\n", text[:offset])
            width = len(lines[-1].encode(codec, "surrogatepass")) // size
            return {"line": len(lines) - 1, "character": width}

        return {"start": position(start), "end": position(end)}

    def _offset(self, text, position):
        codec, size = _UNIT[self.capabilities["positionEncoding"]]
        start = [0, *(match.end() for match in re.finditer(r"\r\n|\r|\n", text))][position["line"]]
        before = text[start:].encode(codec, "surrogatepass")[: position["character"] * size]
        return start + len(before.decode(codec, "surrogatepass"))

    async def _read(self):
        while header := await self.process.stdout.readline():
            while (await self.process.stdout.readline()).strip():
                pass
            body = await self.process.stdout.readexactly(int(header.split(b":")[1]))
            self._receive(json.loads(body))
            async with self._news:
                self._news.notify_all()

    def _receive(self, message):
        self.received.append(message)
        if "method" not in message:
            if future := self._waiting.pop(message["id"], None):
                if "error" in message:
                    future.set_exception(Refused(message["error"]))
                else:
                    future.set_result(message["result"])
        elif message["method"] == "workspace/applyEdit":
            if (result := self.on_apply_edit(message["params"]["edit"])) is not None:
                self.send({"id": message["id"], "result": result})
        elif "id" in message:
            is_asked = message["method"] == "window/showMessageRequest" and self.answer
            self.send({"id": message["id"], "result": {"title": self.answer} if is_asked else None})


class _Answer(asyncio.Future):
    id = None
