"""Getting one commit's files from a repository that is not trusted."""

import io
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from tacit_ls.errors import TacitError
from tacit_ls.home import make_private_folder
from tacit_ls.workspace.git import is_installed

_TRANSPORTS = ("https", "http", "ssh", "git", "file")
_SAFE_OPTIONS = (
    *("-c", f"core.hooksPath={os.devnull}"),
    *("-c", "gc.auto=0"),
    *("-c", "maintenance.auto=false"),
    "--no-replace-objects",
)
_URL = re.compile(
    r"(?P<scheme>[\w+.-]+)://(?:(?P<user>[^/]*)@)?(?P<rest>[^?#]*)(?P<query>.*)", re.S
)
_SECONDS = 300
_MOST_FILES, _MOST_BYTES = 10_000, 100_000_000
_LINK, _PROGRAM = "120000", "100755"


@dataclass(frozen=True)
class _Entry:
    name: str
    mode: str
    blob: str
    size: int


def public_url(url: str) -> str:
    """Without a password or token, which may stand as the user's name or in a query."""
    url = url.strip()
    if not (parts := _URL.fullmatch(url)):
        return os.path.abspath(url) if os.access(url, os.F_OK) else url  # noqa: PTH100
    user = (parts["user"] or "").partition(":")[0] if parts["scheme"] == "ssh" else ""
    # A slash in a password makes the rest of it look like a path.
    rest = parts["rest"].rpartition("@")[2] if _has_stray_password(url) else parts["rest"]
    return f"{parts['scheme']}://{user}@{rest}" if user else f"{parts['scheme']}://{rest}"


def fetch(url: str, ref: str | None, git_folder: Path, into: Path) -> str:
    """Returns the commit. Nothing is checked out, so no hook, filter or submodule comes into it."""
    url = url.strip()
    _require_plain(url, ref)
    wanted = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"]
    if ref in (None, "HEAD"):
        wanted, ref = ["+HEAD:refs/heads/default"], "default"
    _git(git_folder, "init", "--bare", "--template=")
    # Git would hand the credentials in a URL to its helper, to be kept.
    forgetful = ("-c", "credential.helper=") if re.match(r"https?://[^/]*:[^/]*@", url) else ()
    options = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head")
    try:
        _git(git_folder, *forgetful, "fetch", *options, "--", url, *wanted)
    except TacitError as error:
        reason = _without_credentials(error.message, url)
        message = f"{public_url(url)} cannot be fetched. Check the URL and your access.\n{reason}"
        raise TacitError("not_fetched", message) from None
    try:
        commit = _git(git_folder, "rev-parse", "--verify", f"{ref}^{{commit}}").decode().strip()
    except TacitError:
        message = f"{public_url(url)} has no branch, tag or commit `{ref}`. Check --ref."
        raise TacitError("not_fetched", message) from None
    _write(_entries(git_folder, commit), git_folder, into)
    return commit


def _require_plain(url: str, ref: str | None) -> None:
    if not is_installed():
        raise TacitError("no_git", "git is not installed. Install it, and try again.")
    parts = _URL.fullmatch(url)
    is_unknown = parts is not None and parts["scheme"] not in _TRANSPORTS
    if not url or is_unknown or re.match(r"-|[\w+.-]*::", url) or not url.isprintable():
        raise TacitError("bad_url", "Give an https or ssh URL of a git repository, or its folder.")
    if _has_stray_password(url):
        raise TacitError("bad_url", "Write /, ? and # in the URL's password as %2F, %3F and %23.")
    if ref is not None and not re.fullmatch(r"\w[\w./+@-]*", ref):
        raise TacitError("bad_ref", "Give --ref a branch, a tag or a commit.")


def _has_stray_password(url: str) -> bool:
    return re.match(r"\w+://[^/@:\[]*:(?!\d+/)[^@]*[/?#][^@]*@", url) is not None


def _without_credentials(text: str, url: str) -> str:
    if parts := _URL.fullmatch(url):
        for each in filter(None, [*(parts["user"] or "").split(":", 1), parts["query"][1:]]):
            for spelling in {each, unquote(each)} - {"git"}:
                text = re.sub(rf"(?<![^\W_]){re.escape(spelling)}(?![^\W_])", "***", text)
    return text


def _entries(git_folder: Path, commit: str) -> list[_Entry]:
    entries = []
    for line in filter(None, _git(git_folder, "ls-tree", "-r", "-l", "-z", commit).split(b"\0")):
        facts, _, name = os.fsdecode(line).partition("\t")
        mode, kind, blob, size = facts.split()
        if kind == "blob":
            entries.append(_Entry(name, mode, blob, int(size)))
    if len(entries) > _MOST_FILES or sum(each.size for each in entries) > _MOST_BYTES:
        raise _refused(f"it has over {_MOST_FILES:,} files or {_MOST_BYTES // 10**6} MB")
    return entries


def _write(entries: list[_Entry], git_folder: Path, into: Path) -> None:
    make_private_folder(into)
    into = into.resolve()
    # Links come last, so that no file is written through one.
    entries = sorted(entries, key=lambda each: each.mode == _LINK)
    asked = "".join(f"{each.blob}\n" for each in entries).encode()
    blobs = io.BytesIO(_git(git_folder, "cat-file", "--batch", feed=asked))
    for entry in entries:
        blobs.readline()
        content, path = blobs.read(entry.size + 1)[:-1], into / entry.name
        is_odd = {"..", ".git"} & set(re.split(r"[/\\]", entry.name.lower()))
        if is_odd or not _is_within(path.parent, into, must_exist=False):
            raise _refused(f"{entry.name} is no name for a file in it")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if entry.mode == _LINK:
                path.symlink_to(os.fsdecode(content))
            else:
                path.touch(0o700 if entry.mode == _PROGRAM else 0o600, exist_ok=False)
                path.write_bytes(content)
        except (OSError, ValueError) as error:
            raise _refused(f"{entry.name} cannot be written ({error})") from error
    for entry in entries:
        if entry.mode == _LINK and not _is_within(into / entry.name, into, must_exist=True):
            raise _refused(f"{entry.name} is a link that leads out of it, or to nothing")


def _is_within(path: Path, folder: Path, *, must_exist: bool) -> bool:
    try:
        return Path(os.path.realpath(path, strict=must_exist)).is_relative_to(folder)
    except OSError:
        return False


def _refused(reason: str) -> TacitError:
    message = f"This extension is refused: {reason}. Ask its author to fix it."
    return TacitError("bad_extension", message)


def _git(git_folder: Path, *arguments: str, feed: bytes = b"") -> bytes:
    try:
        done = subprocess.run(
            ["git", f"--git-dir={git_folder}", *_SAFE_OPTIONS, *arguments],
            input=feed,
            env=os.environ | {"GIT_ALLOW_PROTOCOL": ":".join(_TRANSPORTS)},
            capture_output=True,
            timeout=_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise TacitError("not_fetched", f"git did not finish in {_SECONDS} s.") from None
    if done.returncode:
        raise TacitError("not_fetched", done.stderr.decode(errors="replace").strip()[-1000:])
    return done.stdout
