"""A real editor in tmux, set up with the very lines of docs/editors.md, and used by its keys."""

import os
import re
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

REPOSITORY = Path(__file__).parents[2]
PATH = os.pathsep.join(
    [str(Path(sys.executable).parent), os.environ["PATH"], str(REPOSITORY / ".tools/editors/bin")]
)
_XDG = ("CONFIG", "DATA", "STATE", "CACHE")


def documented(language):
    manual = (REPOSITORY / "docs/editors.md").read_text()
    return re.search(rf"```{language}\n(.*?)```", manual, re.DOTALL)[1]


class Terminal:
    program: str

    def __init__(self, folder, project):
        self.folder, self.project = folder, project
        self.config = folder / "config"

    @classmethod
    def missing(cls):
        return [each for each in ("tmux", cls.program) if not shutil.which(each, path=PATH)]

    def start(self, name):
        self.configure()
        environment = os.environ | {
            "PATH": PATH,
            "LANG": "C.UTF-8",
            "LC_ALL": "C.UTF-8",
            "HOME": str(self.folder),
            **{f"XDG_{each}_HOME": str(self.folder / each.lower()) for each in _XDG},
        }
        options = ["-d", "-x", "160", "-y", "40", "-c", self.project]
        self._tmux("new-session", *options, *self.command(name), env=environment)
        self._tmux("set", "-s", "escape-time", "0", ";", "set", "remain-on-exit", "on")
        self.until(self._has_server, "the server to start")

    def stop(self):
        subprocess.run([*self._client, "kill-server"], capture_output=True)

    @property
    def screen(self):
        return self._tmux("capture-pane", "-p")

    def press(self, *keys):
        self._tmux("send-keys", *keys)

    def type(self, text):
        self._tmux("send-keys", "-l", text)

    def shows(self, text):
        self.until(lambda: text in self.screen, f"{text!r} on the screen")

    def hides(self, text):
        self.until(lambda: text not in self.screen, f"{text!r} to leave the screen")

    def until(self, condition, what, seconds=60):
        """A terminal announces nothing, so this has to ask again and again."""
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline, f"Gave up waiting for {what}.\n{self.screen}"
            threading.Event().wait(0.05)
        return result

    def _has_server(self):
        log = Path(os.environ["TACIT_HOME"], "logs/lsp.jsonl")
        return log.exists() and "lsp.opened" in log.read_text()

    def _write(self, name, text):
        (self.config / name).parent.mkdir(parents=True, exist_ok=True)
        (self.config / name).write_text(text)

    @property
    def _client(self):
        return ["tmux", "-u", "-f", os.devnull, "-S", str(self.folder / "tmux")]

    def _tmux(self, *arguments, **options):
        command = [*self._client, *map(str, arguments)]
        return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


class Modal(Terminal):
    def go_to(self, line):
        self.type(f"{line}G")

    def add_line_at_top(self, text):
        self.type("ggO")
        self._write_and_leave(text)

    def insert(self, text):
        self.type("I")
        self._write_and_leave(text)

    def undo(self):
        self.type("u")

    def save(self):
        self.type(":w\r")

    def save_all(self):
        self.type(":wa\r")

    def save_and_quit(self):
        self.type(":wq\r")

    def _write_and_leave(self, text):
        self.type(text)
        self.shows(text)
        self.leave_insert_mode()


class Neovim(Modal):
    program = "nvim"

    def configure(self):
        self._write("nvim/init.lua", documented("lua"))

    def command(self, name):
        return ["nvim", name]

    def choose(self, title):
        self.type("gra")
        menu = rf"(\d+): {re.escape(title)}"
        number = self.until(lambda: re.search(menu, self.screen), f"the action {title!r}")[1]
        self.type(f"{number}\r")

    def allow(self):
        self.shows("Allow once")
        self.type("1\r")

    def leave_insert_mode(self):
        """Not with Ctrl+C, which also throws away the keys that Neovim has not read yet."""
        self.shows("-- INSERT --")
        self.press("Escape")
        self.hides("-- INSERT --")


class Helix(Modal):
    program = "hx"

    def configure(self):
        self._write("helix/languages.toml", documented("toml"))

    def command(self, name):
        return ["hx", name]

    def choose(self, title):
        self.type(" a")
        self.shows(title)
        entries = [
            found[0].strip()
            for line in self.screen.splitlines()[:-2]
            if (found := re.search(r"(?:Ruff: |Tacit: |Keep Tacit|Undo Tacit|Stop Tacit).*", line))
        ]
        self.press(
            *["Down"] * next(at for at, each in enumerate(entries) if title in each), "Enter"
        )

    def allow(self):
        self.shows("Answer with a code action")
        self.choose("Tacit: Allow once")

    def leave_insert_mode(self):
        self.shows(" INS ")
        self.press("Escape")
        self.shows(" NOR ")


class Emacs(Terminal):
    program = "emacs"

    @classmethod
    def missing(cls):
        check = ["emacs", "--batch", "--eval", "(progn (package-initialize) (require 'eglot))"]
        if absent := super().missing():
            return absent
        return ["eglot"] if subprocess.run(check, capture_output=True).returncode else []

    def configure(self):
        # Compiling Emacs's own libraries in the background would take both cores for minutes.
        quiet = "(setq inhibit-startup-screen t native-comp-deferred-compilation nil native-comp-jit-compilation nil)"
        self._write("emacs/early-init.el", quiet)
        self._write("emacs/init.el", documented("elisp"))

    def command(self, name):
        return ["emacs", "-nw", name]

    def go_to(self, line):
        self.press("M-g", "g", *str(line), "Enter")

    def choose(self, title):
        self.press("C-c", "a")
        self.shows("Pick an action")
        first, *others = title.split(" ")
        self.press(first)
        for word in others:
            self.press("C-q", "Space", word)  # A bare space would ask for completion.
        self.press("Tab")
        self.shows("ole completion")
        self.press("Enter")

    def allow(self):
        self.shows("Choose an option: Deny")
        self.press("C-a", "C-k", "Allow", "C-q", "Space", "once", "Enter")

    def add_line_at_top(self, text):
        self.press("M-<", "C-o")
        self.type(text)

    def insert(self, text):
        self.type(text)

    def undo(self):
        self.press("C-_")

    def save(self):
        self.press("C-x", "C-s")

    def save_all(self):
        self.press("C-u", "M-x", *"save-some-buffers", "Enter")

    def save_and_quit(self):
        self.press("C-x", "C-s", "C-x", "C-c")
