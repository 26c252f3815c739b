"""A scripted OpenAI-protocol server on loopback, which refuses what vLLM refuses."""

import json
import select
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


@dataclass
class Script:
    text: object = ""
    """A string, or a function from the prompt's text to one."""
    finish: str | None = "stop"
    status: int = 200
    body: object = None
    headers: dict = field(default_factory=dict)
    events: list | None = None
    """Raw `data:` payloads, sent in place of `text`."""
    gate: threading.Event | None = None
    """The stream pauses after its first piece until this is set, or the client hangs up."""
    calls: list = field(default_factory=list)
    """Names and arguments. They go through the server's parser if it was sent `tools`."""


def true_token_count(text):
    """Dearer than real tokenizers are on ASCII, and as dear as the worst on other scripts."""
    plain = sum(character.isascii() for character in text)
    return plain // 3 + (len(text.encode("utf-8", "replace")) - plain)


class ModelServer:
    def __init__(self, tls=None):
        self.window = 8000
        self.cards = None
        self.pages = {}
        self.key = None
        self.embed = None
        self.has_ollamas_api = True
        self.has_a_tool_parser = True
        self.answers_anything = None
        self.base = "scripted"
        self.adapters = {}
        """Those that are loaded: each one's path, by its name."""
        self.loads_while_running = False
        self.has_lora_enabled = True
        self.max_lora_rank = 16
        self.sees = "/"
        """The only folder whose adapters it can read."""
        self.scripts = deque()
        self.writes = None
        """A function from a request to code, for requests that come in no fixed order."""
        self.requests = []
        self.headers = []
        self.paths = []
        self.seconds_busy = 0
        """For benchmarks: from the last request's arrival to the first piece of its reply."""
        self.asked = threading.Event()
        self.hung_up = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.model = self
        if tls:
            self._http.socket = tls.wrap_socket(self._http.socket, server_side=True)
        self.port = self._http.server_port
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def will_reply(self, text="", **options):
        self.scripts.append(Script(text, **options))

    def will_write(self, code, **options):
        self.will_reply(f"```\n{code.rstrip()}\n```", **options)

    def will_call(self, tool, saying="", **arguments):
        self.will_reply(saying, calls=[(tool, arguments)])

    @property
    def results(self):
        """What each request after the first ended with."""
        return [each["messages"][-1]["content"] for each in self.requests[1:]]

    def will_pause_while_writing(self, code):
        gate = threading.Event()
        self.will_write(code, gate=gate)
        return gate

    @property
    def prompt(self):
        return prompt_of(self.requests[-1])

    def close(self):
        self._http.shutdown()
        self._http.server_close()


def prompt_of(request):
    if "prompt" in request:
        return request["prompt"]
    return "\n".join(message["content"] for message in request["messages"])


def _call_events(index, name, arguments):
    half = len(arguments) // 2
    pieces = [
        {"id": f"call-{time.monotonic_ns()}", "type": "function", "function": {"name": name}},
        *({"function": {"arguments": each}} for each in (arguments[:half], arguments[half:])),
    ]
    return [{"choices": [{"delta": {"tool_calls": [{"index": index, **each}]}}]} for each in pieces]


def _refusal(status, message):
    return status, {"error": {"message": message, "code": status}}


def _change_adapters(model, unloads, request):
    name = request["lora_name"]
    if not model.loads_while_running:
        return 404, {"detail": "Not Found"}
    if unloads:
        if model.adapters.pop(name, None) is None:
            return _refusal(404, f"The lora adapter '{name}' cannot be found.")
        return 200, f"Success: LoRA adapter '{name}' removed successfully."
    config = Path(request["lora_path"]) / "adapter_config.json"
    if name in model.adapters:
        return _refusal(400, f"The lora adapter '{name}' has already been loaded.")
    if not model.has_lora_enabled:
        return _refusal(400, "LoRA is not enabled. Use --enable-lora to enable LoRA.")
    if not (config.is_relative_to(model.sees) and config.exists()):
        return _refusal(404, f"Loading lora {name} failed: No adapter found for {config.parent}")
    if (rank := json.loads(config.read_text())["r"]) > (most := model.max_lora_rank):
        return _refusal(400, f"LoRA rank {rank} is greater than max_lora_rank {most}.")
    model.adapters[name] = request["lora_path"]
    return 200, f"Success: LoRA adapter '{name}' added successfully."


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def parse_request(self):
        self.arrived = time.perf_counter()
        return super().parse_request()

    def do_GET(self):
        model = self._admit()
        if model is None:
            return
        if self.path in model.pages:
            self._send(200, model.pages[self.path])
        elif self.path.endswith("/v1/models"):
            default = [{"id": model.base, "owned_by": "vllm", "max_model_len": model.window}]
            cards = default if model.cards is None else model.cards
            adapters = [
                {"id": name, "owned_by": "vllm", "root": path, "parent": cards[0]["id"]}
                for name, path in model.adapters.items()
            ]
            self._send(200, {"data": cards + adapters if adapters else cards})
        else:
            self._send(404, {"detail": "Not Found"})

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        model = self._admit()
        if model is None:
            return
        if model.answers_anything:
            self._send(200, model.answers_anything)
            return
        if self.path.endswith("/embeddings"):
            self._send(
                200,
                {
                    "data": [
                        {"index": at, "embedding": model.embed(each)}
                        for at, each in enumerate(request["input"])
                    ]
                },
            )
            return
        if self.path.endswith("load_lora_adapter"):
            self._send(*_change_adapters(model, "unload" in self.path, request))
            return
        name = request.get("model")
        if model.loads_while_running and name not in (model.base, *model.adapters):
            self._send(*_refusal(404, f"The model `{name}` does not exist."))
            return
        self._answer(model, request)

    def _answer(self, model, request):
        model.requests.append(request)
        most = (
            request["options"]["num_predict"]
            if "options" in request
            else request.get("max_tokens", 0)
        )
        calls = [each.get("tool_calls") for each in request.get("messages", ())]
        besides = "".join(json.dumps(each) for each in (request.get("tools"), *calls) if each)
        asked = true_token_count(prompt_of(request) + besides) + most
        is_ollama = "/api/ps" in model.pages
        if self.path == "/api/generate" and not model.has_ollamas_api:
            self._send(404, {"detail": "Not Found"})
        elif len(request.get("stop", ())) > 4 or ("suffix" in request and not is_ollama):
            self._send(400, {"error": {"message": "Too many stops, or suffix is not supported."}})
        elif "tools" in request and not model.has_a_tool_parser:
            message = '"auto" tool choice requires --enable-auto-tool-choice to be set'
            self._send(400, {"error": {"message": message}})
        elif asked > model.window:
            message = f"This model's maximum context length is {model.window} tokens, not {asked}."
            self._send(400, {"error": {"message": message}})
        elif model.writes:
            self._stream(model, Script(f"```\n{model.writes(request).rstrip()}\n```"), request)
        elif not model.scripts:
            self._send(400, {"error": {"message": "The test scripted no reply for this."}})
        elif (script := model.scripts.popleft()).body is not None or script.status != 200:
            self._send(script.status, script.body or {"error": {"message": "No."}}, script.headers)
        else:
            self._stream(model, script, request)

    def _admit(self):
        model = self.server.model
        model.headers.append(self.headers)
        model.paths.append(self.path)
        if model.key and self.headers["Authorization"] != f"Bearer {model.key}":
            self._send(401, {"error": "Unauthorized"})
            return None
        return model

    def _send(self, status, body, headers=()):
        is_page = isinstance(body, str)
        content = (body if is_page else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if is_page else "application/json")
        self.send_header("Content-Length", str(len(content)))
        for name, value in dict(headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def _stream(self, model, script, request):
        text = script.text(prompt_of(request)) if callable(script.text) else script.text
        is_ollamas = self.path == "/api/generate"

        def event(piece, finish=None):
            if is_ollamas:
                return {"response": piece, "done": bool(finish), "done_reason": finish}
            content = {"text": piece} if "prompt" in request else {"delta": {"content": piece}}
            return {"choices": [content | {"finish_reason": finish}]}

        parsed, finish = [], script.finish
        for index, (name, arguments) in enumerate(script.calls):
            if "tools" in request:
                parsed += _call_events(index, name, json.dumps(arguments))
                finish = "tool_calls" if finish == "stop" else finish
            else:
                call = json.dumps({"name": name, "arguments": arguments})
                text += f"\n<tool_call>\n{call}\n</tool_call>"
        events = script.events or [
            *(event(text[at : at + 7]) for at in range(0, len(text), 7)),
            *parsed,
            *([event("", finish)] if finish else []),
            *(["[DONE]"] if script.finish and not is_ollamas else []),
        ]
        self.send_response(200)
        kind = "application/x-ndjson" if is_ollamas else "text/event-stream"
        self.send_header("Content-Type", kind if request.get("stream") else "application/json")
        self.end_headers()
        model.seconds_busy = time.perf_counter() - self.arrived
        for each in events:
            data = each if isinstance(each, str) else json.dumps(each, ensure_ascii=False)
            try:
                self.wfile.write((f"{data}\n" if is_ollamas else f"data: {data}\n\n").encode())
            except ConnectionError:
                model.hung_up.set()
                return
            model.asked.set()
            while script.gate and not script.gate.is_set():
                if select.select([self.connection], [], [], 0.01)[0]:
                    model.hung_up.set()
                    return
