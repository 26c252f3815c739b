"""`tacit context`."""

import asyncio
from collections.abc import Iterator
from dataclasses import replace

from tacit_ls.agent.editing import Preview
from tacit_ls.cli.location import Location, open_assistant
from tacit_ls.context.passages import Cited
from tacit_ls.model.messages import count_prompt
from tacit_ls.text.document import Position, Range
from tacit_ls.text.printable import printable


def show_context(where: str, instruction: str, window: int | None) -> None:
    name, preview = asyncio.run(_preview(Location.parse(where), instruction, window))
    lines = [
        f"Target: {Cited(name, preview.target)}",
        f"Prompt: about {count_prompt(preview.prompt):,} of {preview.window:,} tokens",
        "",
        *_reasons(name, preview),
    ]
    for message in preview.prompt:
        lines += ["", f"--- {message['role']} ---", message["content"]]
    print(printable("\n".join(lines)))


def _reasons(own_file: str, preview: Preview) -> Iterator[str]:
    """Each place that is shown to the model, with the first reason that was found for it."""
    if not preview.found:
        yield "Nothing else in the workspace bears on it."
    shown = {each.name: each.numbers for each in preview.shown}
    seen, left_out = set(), 0
    for passage in preview.found:
        if not passage.core or passage.place in seen:
            continue
        seen.add(passage.place)
        if passage.name == own_file or passage.core[-1] in shown.get(passage.name, ()):
            yield f"{passage.place}  {passage.why}"
        else:
            left_out += 1
    if left_out:
        yield f"{left_out} more did not fit."


async def _preview(location: Location, instruction: str, window: int | None) -> tuple[str, Preview]:
    assistant = open_assistant(location)
    try:
        place = location.place(assistant)
        if location.lines and location.lines[0] == location.lines[1]:
            cursor = Position(location.lines[0] - 1)
            place = replace(place, selection=Range(cursor, cursor))
        name = assistant.workspace.name_of(place.snapshot.document.uri)
        return name, await assistant.edits.preview(place, instruction, window)
    finally:
        await assistant.close()
