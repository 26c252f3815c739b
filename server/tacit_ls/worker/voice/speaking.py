"""A recording from words, with Piper."""

import json
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from tacit_ls.errors import TacitError
from tacit_ls.worker.voice.audio import Samples, encode
from tacit_ls.worker.voice.files import Announce, fetching, piper_files

if TYPE_CHECKING:
    from piper import PiperVoice

# Piper's memory grows with the square of a sentence's length.
_PHONEMES_A_BREATH = 300
# Prose has about one for each character. A digit or a symbol has a whole word's.
_MOST_PHONEMES = 10_000
_PAUSE_SECONDS = 0.2


class Mouth:
    def __init__(self, name: str, announce: Announce) -> None:
        self._name, self._announce = name, announce
        self._voice: PiperVoice | None = None

    def speak(self, content: bytes, kind: str, speed: float) -> bytes:
        voice = self._loaded()
        text = "".join(each if each.isprintable() else " " for each in content.decode())
        # Piper would take [[this]] for phonemes.
        sentences = voice.phonemize(text.replace("[", " ").replace("]", " "))
        if sum(map(len, sentences)) > _MOST_PHONEMES:
            raise TacitError("too_large", "That text takes too long to say. Send it in parts.")
        rate = voice.config.sample_rate
        pause, sounds = np.zeros(int(rate * _PAUSE_SECONDS), np.float32), list[Samples]()
        for breath in (each for sentence in sentences for each in _breaths(sentence)):
            sound = np.asarray(voice.phoneme_ids_to_audio(voice.phonemes_to_ids(breath))).ravel()
            sounds += [sound * (0.9 / max(float(np.abs(sound).max()), 0.1)), pause]
        return encode(np.concatenate(sounds or [pause], dtype=np.float32), rate, kind, speed)

    def _loaded(self) -> "PiperVoice":
        if self._voice is None:
            with fetching(self._name, "TACIT_PIPER_VOICE"):
                weights, config = piper_files(self._name, self._announce)
                from onnxruntime import InferenceSession, SessionOptions
                from piper import PiperConfig, PiperVoice

                options = SessionOptions()  # `PiperVoice.load` would take every core.
                options.intra_op_num_threads = int(os.environ["OMP_NUM_THREADS"])
                self._voice = PiperVoice(
                    InferenceSession(weights, options, ["CPUExecutionProvider"]),
                    PiperConfig.from_dict(json.loads(config.read_bytes())),
                )
        return self._voice


def _breaths(phonemes: list[str]) -> Iterator[list[str]]:
    while len(phonemes) > _PHONEMES_A_BREATH:
        gaps = (at for at in range(_PHONEMES_A_BREATH, 0, -1) if phonemes[at] == " ")
        cut = next(gaps, _PHONEMES_A_BREATH)
        yield phonemes[:cut]
        phonemes = phonemes[cut:]
    if phonemes:
        yield phonemes
