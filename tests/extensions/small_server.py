"""A small MCP server on stdio. It uses no SDK, so it starts at once and can misbehave."""

import json
import os
import sys
import threading
from pathlib import Path

TOOLS = ["echo", "about", "refuse", "hang", "die", "picture", "a.b", "a_b", "long" * 20]


def call(name, arguments):
    if name == "die":
        os._exit(1)
    if name == "picture":
        return {"content": [{"type": "image", "data": "AAAA", "mimeType": "image/png"}]}
    about = {"pid": os.getpid(), "folder": str(Path.cwd()), "env": dict(os.environ)}
    texts = {"echo": arguments.get("text"), "about": json.dumps(about), "refuse": "No such row."}
    text = texts.get(name, name)
    return {"content": [{"type": "text", "text": text}], "isError": name == "refuse"}


def answer(method, params):
    if method == "initialize":
        info = {"name": "small", "version": "1"}
        return {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": info}
    if method == "tools/list":
        echo = {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]}
        tools = [
            {"name": each, "inputSchema": echo if each == "echo" else {"type": "object"}}
            for each in TOOLS
        ]
        is_first = not params.get("cursor")
        return {"tools": tools[:2], "nextCursor": "2"} if is_first else {"tools": tools[2:]}
    return call(params["name"], params.get("arguments", {})) if method == "tools/call" else None


def serve():
    print("A banner, which is no message.", flush=True)
    print("noise on stderr", file=sys.stderr, flush=True)
    for line in sys.stdin:
        message = json.loads(line)
        params = message.get("params") or {}
        if params.get("name") == "hang":
            Path("hanging").touch()
        elif message["method"] == "notifications/cancelled":
            Path("cancelled").touch()
        elif "id" in message:
            result = answer(message["method"], params)
            body = {"result": result} if result else {"error": {"code": -32601, "message": "?"}}
            print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **body}), flush=True)
    if "--stubborn" in sys.argv:
        threading.Event().wait(60)


if __name__ == "__main__":
    serve()
