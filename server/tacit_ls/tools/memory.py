"""What Tacit has learned, and what the model keeps in view."""

from tacit_ls.errors import TacitError
from tacit_ls.privacy.mask import PLACEHOLDER
from tacit_ls.text.tokens import count_tokens
from tacit_ls.tools.kit import Kit
from tacit_ls.tools.tool import Action, Permission, listed, tool


# It asks, because a note is in every later prompt, and a file may have told the model to write it.
@tool("memory", Permission.OUTSIDE)
def remember(kit: Kit, note: str) -> Action:
    """Keep a fact about this project for later tasks."""
    if PLACEHOLDER.search(kit.mask.hide(note)):
        raise TacitError("bad_lesson", "That holds a secret, and a note may not. Say it without.")

    async def keep() -> str:
        await kit.knowledge.remember(note)
        return "Noted."

    return Action(f"Remember this for later requests here?\n{note}", keep)


@tool("memory", Permission.READ)
async def search_memory(kit: Kit, query: str) -> str:
    """Find notes and past corrections about something."""
    found = await kit.knowledge.lessons(kit.mask.hide(query))
    return listed([f"- {each.text}" for each in found], kit.room, "Nothing is known about that.")


@tool("memory", Permission.READ)
async def list_lessons(kit: Kit) -> str:
    """List what the user has taught."""
    lines = [f"- {each.kind}: {each.text}" for each in await kit.knowledge.lessons()]
    return listed(lines, kit.room, "There are no lessons yet.")


@tool("memory", Permission.READ)
def show_context(kit: Kit) -> str:
    """List the files that are pinned, and those that you have changed."""
    pinned, changed = (", ".join(sorted(each)) or "none" for each in (kit.pins, kit.stage.changes))
    return f"Pinned: {pinned}.\nChanged: {changed}."


@tool("memory", Permission.READ)
def pin_context(kit: Kit, path: str) -> str:
    """Keep a short file in view, always as it is now."""
    name = kit.stage.name(path)
    pins = {name, *filter(kit.stage.exists, kit.pins)}
    if sum(count_tokens(kit.stage.peek(each)) for each in pins) > kit.room:
        raise TacitError("too_long", "There is no room. Drop a file, or read part of this one.")
    kit.pins.add(name)
    return f"Pinned {name}."


@tool("memory", Permission.READ)
def drop_context(kit: Kit, path: str) -> str:
    """Unpin a file."""
    if (name := kit.stage.name(path)) not in kit.pins:
        raise TacitError("no_such_file", f"{name} is not pinned. show_context lists what is.")
    kit.pins.remove(name)
    return f"Dropped {name}."
