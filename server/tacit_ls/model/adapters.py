"""Loading LoRA adapters into a running server by vLLM's routes, which the worker has too."""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path, PurePath

from tacit_ls.errors import TacitError
from tacit_ls.model import failures
from tacit_ls.model.connection import Connection
from tacit_ls.model.messages import Model

FILES = ("adapter_config.json", "adapter_model.safetensors")

# An adapter fits its base's quantised copies, which have the same layers.
_QUANTISED = re.compile(r"(?:[-_.](?:awq|gptq|bnb|fp8|int[48]|[48]bit|w\d+a\d+))+$")
_IN_THE_HUBS_CACHE = re.compile(r"models--([^/\\]+?)--([^/\\]+)[/\\]snapshots[/\\]")
_RESTART = "`tacit vllm --adapters` starts it that way."


def base_of(model: Model) -> str:
    """The name or folder that the weights come from: for an adapter, its base's."""
    return _hub_name(model.source or model.parent or model.name)


def is_base(base: str, model: Model) -> bool:
    """Whether an adapter that was trained on `base` fits."""
    source = base_of(model)
    # A folder such as `/model` tells less than the name that it is served under.
    names = (source, model.parent or model.name) if PurePath(source).anchor else (source,)
    return any(_is_same(base, each) for each in names)


def require_fit(name: str, base: str, model: Model) -> None:
    if not is_base(base, model):
        raise TacitError(
            "other_base",
            f"The adapter {name} was trained on {base}, and the model is {base_of(model)}. Serve "
            f"{base}, or train an adapter for this model with `tacit train run`.",
        )
    if model.server not in ("vllm", "embedded", "other"):
        raise _takes_none(model.server, name)


def served_name(folder: Path) -> str:
    """No other repository's, user's or training's adapter has it, so none is ever served stale."""
    try:
        statuses = [(folder / name).stat() for name in FILES]
    except OSError as error:
        raise TacitError(
            "adapter_damaged",
            f"The adapter {folder.name} lacks its file {error.filename}. Train it again, or go "
            "back with `tacit train rollback`.",
        ) from error
    stamps = [(each.st_size, each.st_mtime_ns) for each in statuses]
    digest = hashlib.sha256(os.fsencode(f"{folder.absolute()} {stamps}")).hexdigest()
    return f"{folder.name}@{digest[:12]}"


async def load(connection: Connection, model: Model, name: str, path: str) -> None:
    body = {"lora_name": name, "lora_path": path}

    def explain(status: int, said: str) -> TacitError:
        return _explain(status, said, model, connection.url, name.partition("@")[0], path)

    try:
        async with connection.request("load_lora_adapter", body, explain=explain):
            pass
    except TacitError as error:
        if error.code != "adapter_loaded":  # Another window got there first.
            raise


async def unload(connection: Connection, model: Model, name: str) -> None:
    def explain(status: int, said: str) -> TacitError:
        if "cannot be found" in said:
            return TacitError("adapter_unloaded", said)
        return _explain(status, said, model, connection.url, name.partition("@")[0], "")

    try:
        async with connection.request("unload_lora_adapter", {"lora_name": name}, explain=explain):
            pass
    except TacitError as error:
        if error.code != "adapter_unloaded":
            raise


def path_there(folder: Path, ours: Path, theirs: str | None) -> str:
    """`folder` as a server sees it, whose copy or mount of `ours` is at `theirs`."""
    if theirs:
        with suppress(ValueError):
            return f"{theirs.rstrip('/')}/{folder.relative_to(ours).as_posix()}"
    return str(folder.absolute())


def _hub_name(source: str) -> str:
    """Offline, vLLM gives the folder in its own cache, which need not be on this machine."""
    cached = _IN_THE_HUBS_CACHE.search(source)
    return "/".join(cached.groups()) if cached else source


def _is_same(one: str, other: str) -> bool:
    def plain(name: str) -> PurePath:
        return PurePath(_QUANTISED.sub("", _hub_name(name).rstrip("/\\").lower()))

    first, second = plain(one), plain(other)
    # A folder does not say whose model it holds, and nor does a server's short name for one.
    are_of_one_kind = bool(first.anchor) == bool(second.anchor)
    if are_of_one_kind and len(first.parts) > 1 and len(second.parts) > 1:
        return first == second
    return first.name == second.name


def _explain(status: int, said: str, model: Model, url: str, name: str, path: str) -> TacitError:
    if "already been loaded" in said:
        return TacitError("adapter_loaded", said)
    if "--enable-lora" in said or "lora_manager" in said:
        message = f"vLLM at {url} was started without --enable-lora, which adapters need."
        return TacitError("adapters_off", f"{message} {_RESTART}")
    if ranks := re.search(r"rank (\d+) is greater than max_lora_rank (\d+)", said):
        return TacitError(
            "rank_too_high",
            f"The adapter {name} has rank {ranks[1]}, and vLLM at {url} takes up to {ranks[2]}. "
            "Start it with a higher --max-lora-rank, or train with a lower rank.",
        )
    if re.search(r"No adapter found|Permission denied|No such file", said):
        return TacitError(
            "adapter_unseen",
            f"The server at {url} cannot read {path}. If it runs on another machine, in a "
            "container or as another user, copy or mount the folder that `tacit train list` "
            "names, and set TACIT_ADAPTERS_PATH to where the server finds it.",
        )
    if status in (404, 405) and model.server == "vllm":
        return TacitError(
            "adapters_off",
            f"The server at {url} loads no adapters while it runs. vLLM needs --enable-lora and "
            f"VLLM_ALLOW_RUNTIME_LORA_UPDATING=True: {_RESTART} Behind `tacit serve`, ask "
            "whoever runs it to add the adapter, and set TACIT_MODEL to its name.",
        )
    if status in (404, 405):
        return _takes_none(f"The server at {url}", name)
    if status in (400, 422):
        message = f"The model server could not load the adapter {name}. It said: {said}"
        return TacitError("adapter_refused", message)
    return failures.from_status(status, said, url)


def _takes_none(server: str, name: str) -> TacitError:
    return TacitError(
        "adapters_off",
        f"{server} takes no adapters from Tacit. Use vLLM or the embedded model, or serve the "
        f"weights that `tacit train merge {name} --out DIR` writes.",
    )
