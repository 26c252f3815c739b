"""What a repository's git config says: its remotes, and which keys it sets. This blocks."""

import re

from tacit_ls.workspace.git import Git, checked_names, find_root

_SUBMODULE_IN_THE_INDEX = re.compile(r"(?:^|\0)160000 [^\t]*\t([^\0]*)")


def main_remote(git: Git) -> str | None:
    """`origin`, or else the first, normalised."""
    urls = {}
    for line in git.text("config", "--get-regexp", r"^remote\..*\.url$").splitlines():
        key, _, value = line.partition(" ")
        urls[key] = value
    url = urls.get("remote.origin.url") or next(iter(urls.values()), None)
    return normalise_remote(url) if url else None


def pulls_from(git: Git) -> list[str]:
    return git.text("ls-remote", "--get-url").splitlines()


def pushes_to(git: Git, remote: str) -> list[str]:
    return git.text("remote", "get-url", "--push", "--all", remote).splitlines()


def own_settings(git: Git) -> list[str]:
    """The keys that its own config sets, or a file that it includes, or a submodule's.

    A submodule whose config cannot be read stands as `NAME/.git`.
    """
    fields = git.text("config", "-z", "--list", "--name-only", "--show-scope").split("\0")
    pairs = zip(fields[::2], fields[1::2], strict=False)
    keys = [key for scope, key in pairs if scope in ("local", "worktree")]
    root = find_root(git.folder) or git.folder
    index = git.text("-C", str(root), "ls-files", "-z", "--stage")
    for name in checked_names(_SUBMODULE_IN_THE_INDEX.findall(index)):
        inner = Git(root / name)
        if find_root(inner.folder) == inner.folder and not inner.folder.is_symlink():
            keys += own_settings(inner) if inner.is_usable() else [f"{name}/.git"]
    return keys


def normalise_remote(url: str) -> str:
    """`host/owner/name`, whatever the protocol, and without the credentials a URL may hold."""
    url = url.strip()
    if remote := re.fullmatch(r"(?!file:)\w[\w+.-]*://(?:.*@)?([^/:]+)(?::\d*)?(/[^?#]*).*", url):
        url = (remote[1] + remote[2]).lower()
    elif remote := re.fullmatch(r"(?!file:)(?:[^/@]+@)?([^/:]{2,}):/?(.*)", url):
        url = f"{remote[1]}/{remote[2]}".lower()
    return url.removeprefix("file://").rstrip("/").removesuffix(".git").rstrip("/")
