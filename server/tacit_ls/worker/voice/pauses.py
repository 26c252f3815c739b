"""Cutting a recording, at its pauses, into the stretches that Whisper can take."""

from collections.abc import Iterator

import numpy as np

from tacit_ls.worker.voice.audio import HEARING_RATE, Samples

_FRAMES_A_SECOND = 50
_FRAME = HEARING_RATE // _FRAMES_A_SECOND
_LONGEST, _SHORTEST = 30 * _FRAMES_A_SECOND, 18 * _FRAMES_A_SECOND
_PAUSE_FRAMES, _SYLLABLE_FRAMES = 15, 5
_FAINTEST = 0.0005


def stretches(samples: Samples) -> Iterator[slice]:
    """Without those in which nobody speaks, for which Whisper makes words up."""
    frames = samples[: len(samples) // _FRAME * _FRAME].reshape(-1, _FRAME)
    loudness, start = frames.std(axis=1), 0
    while start < len(loudness):
        end = len(loudness)
        if end - start > _LONGEST:
            late = loudness[start + _SHORTEST : start + _LONGEST]
            quietest = int(np.convolve(late, np.ones(_PAUSE_FRAMES), "valid").argmin())
            end = start + _SHORTEST + quietest + _PAUSE_FRAMES // 2
        if _may_be_speech(loudness[start:end]):
            yield slice(start * _FRAME, end * _FRAME)
        start = end


def _may_be_speech(loudness: Samples) -> bool:
    """Speech rises and falls. Hum and hiss do not."""
    background = float(np.percentile(loudness, 10))
    return int((loudness > max(background * 1.5, _FAINTEST)).sum()) >= _SYLLABLE_FRAMES
