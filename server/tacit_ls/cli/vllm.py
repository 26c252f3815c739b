"""`tacit vllm`."""

import os
import shlex
import shutil
import sys
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from tacit_ls.cli import terminal
from tacit_ls.errors import TacitError
from tacit_ls.extras import how_to_add
from tacit_ls.settings.files import variable

REFERENCE_MODEL = "Qwen/Qwen2.5-Coder-32B-Instruct-AWQ"

_FLAGS: dict[str, str | None] = {
    # vLLM's own default is every interface, with no key.
    "--host": "127.0.0.1",
    "--port": "8000",
    # Tacit's prompts start alike, so most of each is read only once.
    "--enable-prefix-caching": None,
    # A model's own sampling defaults penalise repetition, and an edit is mostly repetition.
    "--generation-config": "vllm",
    # Without it, vLLM ignores the team server's putting completions ahead of long tasks.
    "--scheduling-policy": "priority",
}
# Its weights take 19 GB. At 256 KB a token, this window's cache is what a 24 GB card has left.
_REFERENCE_FLAGS: dict[str, str | None] = {
    "--max-model-len": "8192",
    "--gpu-memory-utilization": "0.95",
}
_ADAPTER_FLAGS: dict[str, str | None] = {
    "--enable-lora": None,
    # With vLLM's one, the two arms of a split would wait for each other.
    "--max-loras": "2",
}
_LOADS_ADAPTERS = {"VLLM_ALLOW_RUNTIME_LORA_UPDATING": "True"}


def command_for(arguments: Sequence[str], *, adapters: bool = False) -> list[str]:
    """A flag that the user gives replaces ours."""
    model, theirs = _split_off_the_model(arguments)
    given = {each.partition("=")[0].replace("_", "-").replace("--no-", "--") for each in theirs}
    flags = dict(_FLAGS)
    if model == REFERENCE_MODEL:
        flags |= _REFERENCE_FLAGS
    if adapters:
        flags |= _ADAPTER_FLAGS
    ours = []
    for flag, value in flags.items():
        if flag not in given:
            ours += [flag] if value is None else [flag, value]
    return ["vllm", "serve", model, *ours, *theirs]


def _split_off_the_model(arguments: Sequence[str]) -> tuple[str, Sequence[str]]:
    """It comes first, or as `--model`, which is how `tacit setup` and vLLM's image take it."""
    if arguments and not arguments[0].startswith("-"):
        return arguments[0], arguments[1:]
    for at, word in enumerate(arguments):
        if word.startswith("--model="):
            return word.removeprefix("--model="), [*arguments[:at], *arguments[at + 1 :]]
        if word == "--model" and at + 1 < len(arguments):
            return arguments[at + 1], [*arguments[:at], *arguments[at + 2 :]]
    return REFERENCE_MODEL, arguments


def start(arguments: Sequence[str], *, print_only: bool, adapters: bool = False) -> None:
    command = command_for(arguments, adapters=adapters)
    variables = _LOADS_ADAPTERS if adapters else {}
    if adapters:
        _guard_loading(command, may_refuse=not print_only)
    if print_only:
        print(shlex.join([*map("=".join, variables.items()), *command]))
        return
    # Beside our own Python first: the extra installs it there, whether or not that is on PATH.
    program = shutil.which("vllm", path=Path(sys.executable).parent) or shutil.which("vllm")
    if program is None:
        raise TacitError(
            "no_vllm",
            "vLLM is not installed, and needs Linux and a GPU. `tacit vllm --print` shows the "
            f"command, for running it elsewhere. {how_to_add('vllm')}",
        )
    # vLLM reports usage to its makers unless told not to. A key stays out of the process list.
    environment = {"VLLM_NO_USAGE_STATS": "1", **os.environ, **variables}
    if key := variable("TACIT_API_KEY"):
        environment.setdefault("VLLM_API_KEY", key)
    model = command[2]
    size = " (19 GB)" if model == REFERENCE_MODEL else ""
    terminal.warn(
        f"Starting vLLM with {model}, which it downloads from Hugging Face if need be{size}. "
        "When it is up, give `tacit setup` its address."
    )
    os.execve(program, command, environment)


def _guard_loading(command: Sequence[str], *, may_refuse: bool) -> None:
    """Whoever can use the loading route can make vLLM read any folder, or download any adapter."""
    words = [part for word in command for part in word.replace("_", "-").split("=", 1)]
    hosts = [value for flag, value in pairwise(words) if flag == "--host"]
    if all(host in ("127.0.0.1", "localhost", "::1") for host in hosts):
        return
    has_key = variable("TACIT_API_KEY") or variable("VLLM_API_KEY") or "--api-key" in words
    if may_refuse and not has_key:
        raise TacitError(
            "open_port",
            f"With --adapters on {hosts[-1]}, anyone on the network could load weights into vLLM. "
            "Set TACIT_API_KEY, or leave --host out.",
        )
    terminal.warn(
        "Whoever reaches this port can load and unload adapters, and vLLM's key does not cover "
        "all of its routes for that. Keep the port behind a firewall, and give a team "
        "`tacit serve`, which passes none of them on."
    )
