"""Tacit beside aider, fixing the same bugs: `python -m benchmarks.fixing PATH --aider PROGRAM`.

PATH is HumanEvalPack's folder, whose Python tasks are used, and TACIT_MODEL_URL is the server.
Each tool gets the same file and instruction, at temperature 0, with the same limit on each reply
and on each task's time. Each repairs a reply in its own way, and neither sees the tests. The
scorer of `tacit eval run humanevalpack` judges the file that is left.
"""

import argparse
import asyncio
import json
import os
import shutil
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tacit_ls.agent.call import Call
from tacit_ls.cli import terminal
from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.listener import Listener
from tacit_ls.model.client import NO_PENALTY
from tacit_ls.model.messages import Message, Model, Reply, count_prompt
from tacit_ls.settings.sources import load_settings
from tacit_ls.training.evaluation.case import Case, Verdict
from tacit_ls.training.evaluation.comparing import compare
from tacit_ls.training.evaluation.evaluating import calling
from tacit_ls.training.evaluation.exercise import Exercise
from tacit_ls.training.evaluation.judge import Judge
from tacit_ls.training.evaluation.report import conclusion
from tacit_ls.training.evaluation.run import Run, run_cases
from tacit_ls.training.evaluation.saving import make_room, save_comparison, save_run
from tacit_ls.training.evaluation.seeding import SeededClient
from tacit_ls.training.evaluation.suites import files_of, humanevalpack
from tacit_ls.training.evaluation.suites.suite import Setup
from tacit_ls.workspace.sandbox.bubblewrap import find_bubblewrap, read_only, writable
from tacit_ls.workspace.sandbox.process import Process

SEED = 0

_FLAGS = """--edit-format whole --yes-always --no-git --analytics-disable --no-check-update
    --no-show-release-notes --no-show-model-warnings --no-detect-urls --disable-playwright
    --no-suggest-shell-commands --no-pretty --no-fancy-input --map-tokens 0""".split()  # noqa: SIM905
# Or it asks the model to sum up the chat, which takes time and changes no file.
_FLAGS += ["--max-chat-history-tokens", "1000000"]
# aider prints these and exits with 0.
_SERVER_FAULTS = (
    "APIConnectionError",
    "InternalServerError",
    "AuthenticationError",
    "NotFoundError",
)


@dataclass(frozen=True)
class Limits:
    reply_tokens: int
    seconds: float


Tool = Callable[[Exercise, Judge, Limits, Call], Awaitable[Verdict]]


class LimitedClient(SeededClient):
    reply_tokens = 0

    async def chat(self, model: Model, messages: Sequence[Message], **options: Any) -> Reply:
        options["max_tokens"] = min(self.reply_tokens, model.window - count_prompt(messages))
        return await super().chat(model, messages, **options)


async def by_tacit(exercise: Exercise, judge: Judge, limits: Limits, call: Call) -> Verdict:
    async with aclosing(LimitedClient(call.client.settings, Home.find(), SEED)) as client:
        client.reply_tokens = limits.reply_tokens
        try:
            async with asyncio.timeout(limits.seconds):
                return await exercise.attempt(judge, replace(call, client=client))
        except TimeoutError:
            return out_of_time(await exercise.verdict(judge, exercise.text))


async def by_aider(
    program: str, exercise: Exercise, judge: Judge, limits: Limits, call: Call
) -> Verdict:
    with TemporaryDirectory() as name:
        home, project = Path(name), Path(name, "project")
        project.mkdir()
        (file := project / judge.toolchain.solution).write_text(exercise.text, "utf-8")
        model = describe_to_aider(call.model, limits, home)
        command = [program, *_FLAGS, "--model", model, "--message", exercise.instruction, file.name]
        process = await Process.start(
            [*walls(home), *command], project, aiders_environment(call, home)
        )
        finished = await process.finish(limits.seconds)
        text = file.read_text("utf-8", "replace")
    has_failed = any(f"litellm.{each}" in finished.output for each in _SERVER_FAULTS)
    if finished.code or (has_failed and "Tokens:" not in finished.output):
        raise TacitError("aider_failed", f"aider could not ask the model:\n{str(finished)[-2000:]}")
    verdict = await exercise.verdict(judge, text)
    return out_of_time(verdict) if finished.code is None else verdict


def walls(home: Path) -> list[str]:
    """With --yes-always, aider writes whichever file the model names."""
    if (program := find_bubblewrap()) is None:
        return []
    mounts = [*read_only("/", Path("/")), "--dev", "/dev", *writable(home, home)]
    return [program, *mounts, "--die-with-parent", "--"]


def describe_to_aider(model: Model, limits: Limits, home: Path) -> str:
    """In the files that it reads from the home folder. Returns its name for the model."""
    name = f"openai/{model.name}"
    sampling: dict[str, float] = {"max_tokens": limits.reply_tokens, "seed": SEED}
    sent = {**sampling, "extra_body": NO_PENALTY.get(model.server, {})}
    settings = {"name": name, "edit_format": "whole", "extra_params": sent}
    card = {"max_input_tokens": model.window, "litellm_provider": "openai", "mode": "chat"}
    (home / ".aider.model.settings.yml").write_text(json.dumps([settings]))
    # With this it does not download the list of known models.
    (home / ".aider.model.metadata.json").write_text(json.dumps({name: card}))
    return name


def aiders_environment(call: Call, home: Path) -> dict[str, str]:
    settings = call.client.settings
    return {
        "PATH": os.environ.get("PATH", os.defpath),
        "HOME": str(home),
        "BROWSER": "true",  # --yes-always would open each page that it offers.
        "HF_HUB_OFFLINE": "1",
        "TMPDIR": str(home),
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        "OPENAI_API_BASE": settings.model_url or "",
        "OPENAI_API_KEY": settings.api_key.get_secret_value() if settings.api_key else "none",
    }


def out_of_time(verdict: Verdict) -> Verdict:
    return verdict.model_copy(update={"measures": verdict.measures | {"out_of_time": 1.0}})


async def attempt(
    tool: Tool, exercise: Exercise, judge: Judge, limits: Limits, call: Call
) -> Verdict:
    started = time.monotonic()
    verdict = await tool(exercise, judge, limits, call)
    measures = {
        "unparsable": verdict.measures["unparsable"],
        "out_of_time": verdict.measures.get("out_of_time", 0.0),
        "seconds": time.monotonic() - started,
    }
    return verdict.model_copy(update={"measures": measures})


async def measure(arguments: argparse.Namespace, listener: Listener) -> dict[str, Run]:
    home = Home.find()
    settings = load_settings(home, None).settings
    if not settings.model_url:
        raise TacitError("bad_settings", "Set TACIT_MODEL_URL: both tools need the same server.")
    files = files_of("humanevalpack", arguments.path)
    judge, exercises = humanevalpack.read(files, Setup(settings, home, "python"))
    await judge.make_sure()
    limits, runs = Limits(arguments.reply_tokens, arguments.seconds), {}
    tools: dict[str, Tool] = {"aider": partial(by_aider, arguments.aider), "Tacit": by_tacit}
    async with calling(settings, home, listener) as call:
        # One run for both, so that an interruption loses the work of neither.
        cases = [
            Case(
                f"{name} {each.id}",
                repr((each, limits)),
                partial(attempt, tool, each, judge, limits),
            )
            for name, tool in tools.items()
            for each in exercises[:: arguments.every][: arguments.limit]
        ]
        both = await run_cases(
            "fixing",
            cases,
            call,
            home,
            seed=SEED,
            jobs=arguments.jobs,
            on_progress=listener.progress,
        )
    for name in tools:
        own = {
            key.split(" ", 1)[1]: each
            for key, each in both.verdicts.items()
            if key.startswith(name)
        }
        runs[name] = Run(suite="fixing", model=f"{name} with {both.model}", seed=SEED, verdicts=own)
    return runs


def show(runs: dict[str, Run], out: Path | None) -> None:
    print("| tool | tasks fixed | 95% interval | files left unparsable | out of time |")
    print("|---|---|---|---|---|")
    for run in runs.values():
        broken, late = (
            sum(each.measures[name] for each in run.verdicts.values())
            for name in ("unparsable", "out_of_time")
        )
        interval = f"{run.rate.low:.1%} to {run.rate.high:.1%}"
        print(f"| {run.model} | {run.passed} of {run.total} | {interval} | {broken:g} | {late:g} |")
    found = compare(runs["aider"], runs["Tacit"])
    print(f"\n{conclusion(found)}")
    if out:
        for name, run in runs.items():
            save_run(run, out / name.lower())
        save_comparison(found, runs["aider"], runs["Tacit"], out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    parser.add_argument("--aider", default="aider", help="its program")
    parser.add_argument("--limit", type=int, help="only the first N tasks")
    parser.add_argument("--every", type=int, default=1, help="only every Nth task")
    parser.add_argument("--jobs", type=int, default=4, help="how many tasks at once")
    parser.add_argument("--reply-tokens", type=int, default=1024, help="the most for one reply")
    parser.add_argument("--seconds", type=float, default=900, help="the most for one task")
    parser.add_argument("--out", type=Path, help="a folder for the runs and their reports")
    arguments = parser.parse_args()
    if (program := shutil.which(arguments.aider)) is None:
        parser.error(f"{arguments.aider} is not a program. Install aider-chat, and give --aider.")
    arguments.aider = str(Path(program).absolute())
    try:
        if arguments.out:
            make_room(arguments.out)
        with terminal.waiting() as listener:
            runs = asyncio.run(measure(arguments, listener))
        show(runs, arguments.out)
    except TacitError as error:
        raise SystemExit(error.message) from error


if __name__ == "__main__":
    main()
