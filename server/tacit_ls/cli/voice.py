"""`tacit chat --voice`: the microphone, the speaker, and what of a reply is worth saying."""

import asyncio
import re
import textwrap
import wave
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

from tacit_ls.cli import terminal
from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.model.voice import Speech
from tacit_ls.model.voice_client import VoiceClient
from tacit_ls.privacy.mask import Mask
from tacit_ls.settings.sources import load_settings

# At 48 kHz, four minutes are within a server's usual 25 MB.
_MOST_MINUTES = 4
_SAMPLE_BYTES = 2
# The first piece plays while the next is made, so a long reply starts as soon as a short one.
_PIECE_CHARACTERS = 300


@contextmanager
def talking(runner: asyncio.Runner, root: Path) -> Iterator["Talk"]:
    settings = load_settings(Home.find(), root).settings
    client = VoiceClient(settings)
    try:
        talk = Talk(runner, client, _sound_library(), Mask(settings.secrets))
        with terminal.waiting():
            runner.run(client.check())
        terminal.tell("Press Enter on an empty line to talk, or type as usual.", style="dim")
        yield talk
    finally:
        runner.run(client.close())


class Talk:
    def __init__(self, runner: asyncio.Runner, client: VoiceClient, sound: Any, mask: Mask) -> None:
        self._runner, self._client, self._sound, self._mask = runner, client, sound, mask
        with self._using("microphone"):  # Many take no rate but their own.
            self._rate = int(sound.query_devices(kind="input")["default_samplerate"])

    def listen(self) -> str:
        recording = self._record()
        with terminal.waiting():
            words = recording and self._runner.run(self._client.transcribe(recording))
        if not words:
            terminal.warn("No words were heard. Check that the microphone is on, and try again.")
            return ""
        terminal.tell(f"You said: {words}")
        return words

    def speak(self, reply: str) -> None:
        """It is on the screen already, so nothing here keeps its changes from their review."""
        try:
            with self._using("speaker"):
                try:
                    self._play(spoken_pieces(self._mask.redact(reply)))
                finally:
                    self._sound.stop()
        except TacitError as error:
            terminal.warn(f"The reply was not spoken. {error.message}")
        except KeyboardInterrupt:
            terminal.err.print()

    def _play(self, pieces: list[str]) -> None:
        import numpy as np

        for piece in pieces:
            audio = self._runner.run(self._client.speak(Speech(input=piece, response_format="wav")))
            with wave.open(BytesIO(audio)) as file:
                samples, rate = file.readframes(file.getnframes()), file.getframerate()
            self._sound.wait()
            self._sound.play(np.frombuffer(samples, "<i2"), rate)
        self._sound.wait()

    def _record(self) -> bytes | None:
        samples, recording = bytearray(), BytesIO()
        most = _MOST_MINUTES * 60 * self._rate * _SAMPLE_BYTES

        def keep(block: bytes, *_: object) -> None:
            samples.extend(bytes(block)[: most - len(samples)])

        options = {"samplerate": self._rate, "channels": 1, "dtype": "int16", "callback": keep}
        with self._using("microphone"), self._sound.RawInputStream(**options):
            terminal.ask("Listening. Press Enter to stop.")
        if len(samples) == most:
            terminal.warn(f"Only the first {_MOST_MINUTES} minutes were kept.")
        with wave.open(recording, "wb") as file:
            file.setparams((1, _SAMPLE_BYTES, self._rate, 0, "NONE", ""))
            file.writeframes(samples)
        return recording.getvalue() if samples else None

    @contextmanager
    def _using(self, device: str) -> Iterator[None]:
        try:
            yield
        except self._sound.PortAudioError as error:
            raise TacitError(
                "no_sound",
                f"No {device} can be used ({error}). Connect one, make it the system's default, "
                "and let this terminal use it.",
            ) from error


def spoken_pieces(reply: str) -> list[str]:
    """Its prose, without code blocks, addresses or Markdown's marks."""
    from markdown_it import MarkdownIt

    pieces = []
    for block in MarkdownIt().enable("table").parse(reply):
        prose = ""
        for token in block.children or ():
            if token.type in ("text", "code_inline"):
                prose += token.content
            elif token.type in ("softbreak", "hardbreak"):
                prose += " "
        prose = re.sub(r"\w+://\S+", "a link", prose).replace("_", " ")
        for sentence in re.split(r"(?<=[.!?])\s+", prose):
            pieces += textwrap.wrap(sentence, _PIECE_CHARACTERS)
    return [each for each in pieces if re.search(r"\w", each)]


def _sound_library() -> Any:
    try:
        import sounddevice
    except ImportError:
        message = "--voice needs a library for the microphone. Run: pip install sounddevice"
        raise TacitError("not_installed", message) from None
    except OSError as error:
        message = "--voice needs PortAudio. On Debian or Ubuntu, run: apt install libportaudio2"
        raise TacitError("not_installed", message) from error
    return sounddevice
