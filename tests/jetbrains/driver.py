"""The plugin's core in a JVM, in the fake IDE of `ide/`, as a test's user works it."""

import json
import shutil
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.jetbrains.java import QUICK, classpath

TACIT = Path(sys.executable).with_name("tacit")
JAVA = shutil.which("java")


class Ide:
    """A method that is not defined here is a verb of Driver.java."""

    def __init__(self, project, state, classes, path=TACIT):
        self._project, self.log = project, state / "idea.log"
        self.environment = state / "environment"
        state.mkdir(exist_ok=True)
        options = [*QUICK, f"-Duser.home={state}", "-Dawt.useSystemAAFontSettings=on"]
        command = [JAVA, *options, "-cp", classpath(*classes), "Driver"]
        with self.log.open("w") as log:
            self.process = psutil.Popen(
                [*command, project, self.environment, path],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                encoding="utf-8",
            )

    def __getattr__(self, verb):
        return lambda *words: self._do(verb, *words)

    def _do(self, *words):
        print(json.dumps([*map(str, words)]), file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        assert answer, self.log.read_text()
        return json.loads(answer)

    def until(self, condition, seconds=30):
        deadline = time.monotonic() + seconds
        while not (found := condition()):
            assert time.monotonic() < deadline, self._scene()
            threading.Event().wait(0.02)
        return found

    def until_shown(self, window, text, seconds=30):
        self.until(lambda: text in self.read(window), seconds)

    def until_status(self, text):
        self.until(lambda: self.status() == f"Tacit: {text}")

    def until_notice(self, text):
        return self.until(lambda: [each for each in self.notices() if text in each])[0]

    def open(self, name, text, selecting=""):
        path = self._project / name
        path.write_bytes(text.encode())
        self._do("open", path.as_uri())
        self.select(selecting)

    def enter(self, window, field, text):
        self.fill(window, field, text)
        self.press_enter(window, field)

    def click(self, window, title):
        self.until_shown(window, f"[{title}]")
        self._do("click", window, title)

    def ask(self, instruction="change it"):
        self.perform("EDIT")
        self.enter("popup", "Instruction", instruction)

    def proposal(self):
        self.until_shown("review", "[Accept]")
        return self.field("review", "Right")

    def decide(self, button):
        self.click("review", button)
        self.until(lambda: "review" not in self.windows())

    def say(self, message):
        self.perform("CHAT")
        self.enter("Chat", "Message", message)

    def quit(self):
        children = self.process.children(recursive=True) if self.process.poll() is None else []
        for process in [self.process, *children]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.communicate()

    def _scene(self):
        windows = {name: self.read(name) for name in self.windows()}
        return f"{self.status()}\n{windows}\n{self.notices()}\n{self.log.read_text()[-3000:]}"
