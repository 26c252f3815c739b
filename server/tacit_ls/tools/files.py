"""Reading and changing files, all on the Stage."""

from tacit_ls.errors import TacitError
from tacit_ls.syntax.source import Source
from tacit_ls.syntax.validity import added_error
from tacit_ls.text.document import Document, split_lines
from tacit_ls.text.edits import differences
from tacit_ls.text.likeness import essence
from tacit_ls.text.omissions import is_marker
from tacit_ls.text.quoting import replace_quoted
from tacit_ls.text.tokens import clip
from tacit_ls.tools.kit import Kit
from tacit_ls.tools.tool import Permission, listed, tool
from tacit_ls.workspace.stage import is_within

_NOTE_TOKENS = 50


@tool("files", Permission.READ)
def read_file(kit: Kit, path: str, start: int = 1, end: int | None = None) -> str:
    """Read a file, or its lines from start to end."""
    name = _existing(kit, path)
    # Small models fill in every parameter, with 0 or -1 for "all".
    start = max(start, 1)
    if end is not None and end <= 0:
        end = None
    own = kit.stage.read(name)
    lines = split_lines(kit.shown(name, own))
    if not lines:
        return f"{name} is empty."
    if not (wanted := lines[start - 1 : end]):
        raise TacitError("bad_range", f"{name} has lines 1 to {len(lines)}.")
    text = clip("\n".join(wanted)[: kit.room * 8], kit.room - _NOTE_TOKENS)
    if start == 1 and text == "\n".join(lines):
        kit.sight.saw(name, own)
        return text
    last = start + text.count("\n")
    is_cut = not f"{text}\n".endswith(f"{lines[last - 1]}\n")
    last_whole = last - 1 if is_cut else last
    kit.sight.saw(name, own, split_lines(own)[start - 1 : last_whole])
    more = f" Read on with start={last + 1}." if last < len(lines) else ""
    cut = " The last is cut short." if is_cut else ""
    return f"{text}\n[Lines {start} to {last} of {len(lines)}.{cut}{more}]"


@tool("files", Permission.STAGE)
def edit_file(kit: Kit, path: str, old: str, new: str, all: bool = False) -> str:
    """Replace the text old, which must be in the file exactly once, with new."""
    name = kit.stage.name(path)
    if not old and not (kit.stage.exists(name) and kit.stage.read(name).strip()):
        return _write(kit, name, new)
    text = kit.stage.read(_existing(kit, path))
    if not old or old == new:
        raise TacitError("bad_arguments", "`old` must quote some of the file, and `new` differ.")
    kit.shown(name, text)  # So that a secret is still known where an error quotes its line.
    return _write(kit, name, replace_quoted(text, old, new, everywhere=all))


@tool("files", Permission.STAGE)
def write_file(kit: Kit, path: str, content: str) -> str:
    """Create a file, or replace all of one."""
    name = kit.stage.name(path)
    if kit.stage.exists(name):
        kit.sight.require_for_replacing(name, kit.stage.peek(name), content)
    return _write(kit, name, content)


@tool("files", Permission.READ)
def list_files(kit: Kit, path: str = ".") -> str:
    """List a folder."""
    name = kit.stage.name(path)
    if not kit.stage.is_folder(name):
        raise TacitError("no_such_file", f"{name} is not a folder.")
    inside = [*kit.stage.files(name), *(f"{each}/" for each in kit.stage.folders)]
    below = (each[len(name) :].lstrip("/") for each in inside if is_within(each, name))
    entries = {"".join(each.partition("/")[:2]) for each in below} - {""}
    return listed(sorted(entries), kit.room, "It is empty.")


@tool("arrange", Permission.STAGE)
def delete_file(kit: Kit, path: str) -> str:
    """Delete a file, or a folder's files."""
    names = _all_of(kit, path)
    for name in names:
        kit.stage.delete(name)
    return f"Deleted {', '.join(names)}."


@tool("arrange", Permission.STAGE)
def move_file(kit: Kit, path: str, to: str) -> str:
    """Move or rename a file or folder."""
    pairs = _pairs(kit, path, to)
    for name, new in pairs:
        kit.stage.move(name, new)
    return "\n".join(f"Moved {name} to {new}." for name, new in pairs)


@tool("arrange", Permission.STAGE)
def copy_file(kit: Kit, path: str, to: str) -> str:
    """Copy a file or folder."""
    pairs = _pairs(kit, path, to)
    for name, new in pairs:
        kit.stage.write(new, kit.stage.peek(name))
    return "\n".join(f"Copied {name} to {new}." for name, new in pairs)


@tool("arrange", Permission.STAGE)
def make_folder(kit: Kit, path: str) -> str:
    """Make a folder. write_file makes those it needs by itself."""
    name = kit.stage.name(path)
    kit.stage.make_folder(name)
    return f"Made {name}/. It is kept only if a file is put in it."


def _write(kit: Kit, name: str, text: str) -> str:
    stage = kit.stage
    earlier = stage.peek(name) if stage.exists(name) else None
    source, lines = Source(Document("", earlier or ""), name), split_lines(text)
    _require_whole(source.lines, lines)
    if strays := [each for each in kit.mask.strays(text) if each not in (earlier or "")]:
        message = f"{strays[0]} stands for nothing. Copy each placeholder from read_file exactly."
        raise TacitError("lost_secret", message)
    stage.write(name, text)
    kit.sight.changed(name, earlier, stage.peek(name))
    if stage.peek(name) == earlier:
        but = ", but for its line breaks, which it keeps" if text != earlier else ""
        return f"{name} is like that already{but}."
    error = added_error(source, lines)
    done = f"{'Created' if earlier is None else 'Changed'} {name}."
    return f"{done} But it has a syntax error now: {error}" if error else done


def _require_whole(old: list[str], new: list[str]) -> None:
    """Refuses a remark such as "... rest unchanged" that stands where code was."""
    known = set(essence(old))
    for was, now in differences(old, new):
        marks = [each.strip() for each in now.of(new) if is_marker(each)]
        # A bare `...` is a Python statement too.
        marks = [each for each in marks if each not in known and (each != "..." or len(was) > 3)]
        if marks and len(essence(was.of(old))) > len(essence(now.of(new))) - len(marks):
            raise TacitError(
                "elided",
                f"`{marks[0]}` would replace real code, so nothing was changed. "
                "Write all of it, or use edit_file for each part that changes.",
            )


def _existing(kit: Kit, path: str) -> str:
    name = kit.stage.name(path)
    if kit.stage.exists(name):
        return name
    if kit.stage.is_folder(name):
        raise TacitError("no_such_file", f"{name or '.'} is a folder. Use list_files.")
    last = name.rpartition("/")[2].lower()
    alike = [each for each in kit.stage.files() if each.rpartition("/")[2].lower() == last]
    hint = f"Did you mean {' or '.join(alike[:3])}?" if alike else "Use find_files or list_files."
    raise TacitError("no_such_file", f"{name} does not exist. {hint}")


def _all_of(kit: Kit, path: str) -> list[str]:
    """A file, or a folder's files. Each is read first, so that all are dealt with or none."""
    stage, name = kit.stage, kit.stage.name(path)
    names = stage.files(name) if name and stage.is_folder(name) else [_existing(kit, path)]
    for each in (path.strip().rstrip("/"), *names):
        if (stage.workspace.root / each).is_symlink():
            raise TacitError("bad_path", f"{each} is a link. Leave it to the user.")
    if not names:
        raise TacitError("no_such_file", f"{name} has no files.")
    stage.require_room_for(len(names))
    for each in names:
        stage.peek(each)
    return names


def _pairs(kit: Kit, path: str, to: str) -> list[tuple[str, str]]:
    """Each file at `path`, with the name that it gets at `to`."""
    stage, names = kit.stage, _all_of(kit, path)
    source, target = stage.name(path), stage.name(to)
    if stage.is_folder(target) or to.endswith("/"):
        target = f"{target}/{source.rpartition('/')[2]}".lstrip("/")
    pairs = [(name, stage.name(target + name[len(source) :])) for name in names]
    stage.require_room_for(2 * len(pairs))
    if taken := [new for _, new in pairs if stage.exists(new)]:
        raise TacitError("exists", f"{taken[0]} exists. Delete it first, or choose another name.")
    return pairs
