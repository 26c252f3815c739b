"""`tacit chat`."""

import asyncio
import sys
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import WordCompleter

from tacit_ls.assistant.assistant import Assistant
from tacit_ls.assistant.requests import ChatRequest, Place
from tacit_ls.cli import review, terminal
from tacit_ls.cli.location import Location, open_assistant
from tacit_ls.cli.parallel import see_through
from tacit_ls.cli.voice import Talk, talking
from tacit_ls.errors import TacitError

_HELP = """\
/file FILE[:A-B]   talk about this code      /explain  /fix  /doc  /test  /edit   act on it
/commit            describe the staged diff  /new      start afresh        /quit  (or Ctrl+D)
/remember TEXT     keep a note for this repository
/agent TASK        work with tools           /rollback take back the agent's last turn
/task TASK         work in the background    /help     show this
/review            decide about edits that you left for later"""
_OWN_COMMANDS = ("/file", "/review", "/new", "/help", "/quit")
_QUITS = ("/quit", "/exit")


def chat(message: str | None, file: str | None, *, resume: bool, voice: bool) -> None:
    location = Location.parse(file) if file else None
    assistant = open_assistant(location)
    with asyncio.Runner() as runner, ExitStack() as stack:
        try:
            place = location.place(assistant) if location else None
            root = assistant.workspace.root
            talk = stack.enter_context(talking(runner, root)) if voice else None
            session = _Chat(runner, assistant, place, talk)
            if resume:
                session.resume()
            if message is None:
                is_done = session.converse()
            else:
                is_done = session.take(message) if message else session.say(message)
            if not is_done:
                sys.exit(1)
        finally:
            runner.run(assistant.close())


class _Chat:
    def __init__(
        self, runner: asyncio.Runner, assistant: Assistant, place: Place | None, talk: Talk | None
    ) -> None:
        self._runner, self._assistant, self._place = runner, assistant, place
        self._talk = talk
        self._conversation = str(uuid.uuid4())

    def resume(self) -> None:
        self._conversation, asked = self._runner.run(self._assistant.chats.resume_last())
        terminal.tell(f"Going on from: {asked}", style="dim")

    def converse(self) -> bool:
        """False if a message from a script failed. A person has seen theirs and moved on."""
        is_clean = True
        for message in _messages(self._runner.run(self._assistant.chats.commands())):
            if message.partition(" ")[0] in _QUITS:
                break
            try:
                if not self.take(message):
                    is_clean = sys.stdin.isatty()
            except TacitError as error:
                terminal.fail(error.message)
                is_clean = sys.stdin.isatty()
            except KeyboardInterrupt:
                terminal.warn("Stopped.")
        if self._assistant.batches.open() and sys.stdin.isatty():
            terminal.warn("The agent's edits are still waiting, and would be lost.")
            self.review_what_waits()
        return is_clean

    def take(self, message: str) -> bool:
        """False if it started a task that was not done."""
        command, _, rest = message.partition(" ")
        if command == "/help":
            terminal.tell(_HELP)
        elif command == "/new":
            self._conversation = str(uuid.uuid4())
        elif command == "/review":
            self.review_what_waits()
        elif command == "/file":
            self._place = Location.parse(rest.strip()).place(self._assistant)
        elif command in _QUITS:
            pass  # As the only message, it has no conversation to end.
        elif message:
            return self.say(message)
        elif self._talk and (words := self._talk.listen()):
            return self.say(words)
        return True

    def review_what_waits(self) -> None:
        batches = self._assistant.batches
        if not batches.open():
            terminal.warn("No edit is waiting.")
        for each in batches.open():
            review.review(self._runner, self._assistant, batches.show(each))

    def say(self, message: str) -> bool:
        """False if it started a task that was not done."""
        # The message alone, with no streamed draft before it, can be piped to `git commit -F -`.
        streams = not message.startswith("/commit")
        with terminal.waiting(streams=streams) as listener:
            request = ChatRequest(message, self._place, self._conversation)
            try:
                reply = self._runner.run(self._assistant.chat(request, listener))
            except TacitError as error:
                if error.code != "unknown_command":
                    raise
                more = f"A terminal also has {', '.join(_OWN_COMMANDS)}."
                raise TacitError(error.code, f"{error.message} {more}") from error
        self._place = None  # The conversation follows the code from here, through its own edits.
        if not streams or reply.is_ours:
            terminal.show(reply.text)
        if reply.sources:
            shown = ", ".join(map(str, reply.sources))
            terminal.tell(f"The model was shown {shown}.", style="dim")
        for warning in reply.warnings:
            terminal.warn(warning)
        if self._talk:
            self._talk.speak(reply.text)
        if reply.suggestion:
            review.review(self._runner, self._assistant, reply.suggestion)
        if self._assistant.tasks.all() and not see_through(self._runner, self._assistant):
            return False
        return not reply.is_unfinished


def _messages(commands: Iterable[str]) -> Iterator[str]:
    if not sys.stdin.isatty():
        yield from (line.strip() for line in iter(sys.stdin.readline, ""))
        return
    terminal.tell(_HELP, style="dim")
    words = [*(f"/{name}" for name in commands), *_OWN_COMMANDS]
    prompt: PromptSession[str] = PromptSession("> ", completer=WordCompleter(words, sentence=True))
    while True:
        try:
            yield prompt.prompt(in_thread=True).strip()
        except KeyboardInterrupt:
            continue
        except EOFError:
            return
