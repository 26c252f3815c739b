"""`tacit context`."""

import asyncio
from dataclasses import replace

from tacit_ls.agent.editing import Preview
from tacit_ls.cli import terminal
from tacit_ls.cli.location import Location, open_assistant
from tacit_ls.context.passages import Cited
from tacit_ls.model.messages import count_prompt
from tacit_ls.text.document import Position, Range


def show_context(where: str, instruction: str, window: int | None) -> None:
    name, preview = asyncio.run(_preview(Location.parse(where), instruction, window))
    shown = {each.name: each.numbers for each in preview.shown}
    lines = [
        f"Target: {Cited(name, preview.target)}",
        f"Prompt: about {count_prompt(preview.prompt):,} of {preview.window:,} tokens",
        "",
    ]
    left_out = 0
    first_reasons = {each.place: each for each in reversed(preview.found) if each.core}
    for each in (each for each in preview.found if first_reasons.get(each.place) is each):
        if each.name == name or each.core[-1] in shown.get(each.name, ()):
            lines.append(f"{each.place}  {each.why}")
        else:
            left_out += 1
    lines += [] if preview.found else ["Nothing else in the workspace bears on it."]
    lines += [f"{left_out} more did not fit."] * bool(left_out)
    for message in preview.prompt:
        lines += ["", f"--- {message['role']} ---", message["content"]]
    print(terminal.printable("\n".join(lines)))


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
