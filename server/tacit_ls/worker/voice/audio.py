"""From a sound file's bytes to samples, and back."""

from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO

import av
import numpy as np
from av.container import InputContainer
from av.filter import Graph
from numpy.typing import NDArray

from tacit_ls.errors import TacitError

Samples = NDArray[np.float32]

HEARING_RATE = 16_000

# OpenAI's, which a client that asks for bare samples takes for granted.
_SPEAKING_RATE = 24_000
_MOST_MINUTES = 10
# FFmpeg also reads playlists, whose entries are files and addresses.
_ONLY_SOUND = {
    "format_whitelist": "wav,mp3,matroska,mov,ogg,flac,aac,aiff",
    "protocol_whitelist": "none",
}
_CONTAINERS_AND_CODECS = {
    "mp3": ("mp3", "libmp3lame"),
    "opus": ("ogg", "libopus"),
    "aac": ("adts", "aac"),
    "flac": ("flac", "flac"),
    "wav": ("wav", "pcm_s16le"),
    "pcm": ("s16le", "pcm_s16le"),
}


def decode(content: bytes) -> Samples:
    """Returns one channel at HEARING_RATE."""
    advice = "Send a WAV, MP3, WebM, MP4, Ogg or FLAC recording."
    resampler = av.AudioResampler("flt", "mono", HEARING_RATE)
    try:
        with av.open(
            BytesIO(content), "r", container_options=_ONLY_SOUND, metadata_errors="ignore"
        ) as container:
            pieces = [
                each.to_ndarray()[0]
                for frame in _frames(container)
                for each in resampler.resample(frame)
            ]
    except (av.FFmpegError, OSError, ValueError, IndexError) as error:
        raise TacitError("bad_audio", f"The file cannot be read as audio. {advice}") from error
    if not pieces:
        raise TacitError("bad_audio", f"The file has no sound in it. {advice}")
    samples: Samples = np.concatenate(pieces, dtype=np.float32)
    return np.nan_to_num(samples).clip(-1, 1)


def _frames(container: InputContainer) -> Iterator[av.AudioFrame | None]:
    """Counted as they come: a browser's recording states no length, and any file may lie."""
    seconds = 0.0
    for packet in container.demux(container.streams.audio[0]):
        with suppress(av.InvalidDataError):  # A recording often stops in the middle of one.
            for frame in packet.decode():
                seconds += frame.samples / max(frame.sample_rate, 1)
                if seconds > _MOST_MINUTES * 60:
                    message = f"The recording is over {_MOST_MINUTES} minutes. Send it in parts."
                    raise TacitError("too_large", message)
                frame.pts = None
                yield frame
    yield None  # The resampler then gives up what it has held back.


def encode(samples: Samples, rate: int, kind: str, speed: float) -> bytes:
    (name, codec), file = _CONTAINERS_AND_CODECS[kind], BytesIO()
    frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
    frame.sample_rate, frame.pts = rate, 0
    # With no tags, a WAV's header is the 44 bytes that simple players skip.
    with av.open(file, "w", name, container_options={"fflags": "+bitexact"}) as container:
        stream = container.add_stream(codec, _SPEAKING_RATE, layout="mono")
        assert isinstance(stream, av.AudioStream)
        if kind in ("mp3", "opus", "aac"):
            stream.bit_rate = 64_000
        frames = [frame] if speed == 1 else _at_speed(frame, speed)
        for each in frames:
            container.mux(stream.encode(each))
        container.mux(stream.encode(None))
    return file.getvalue()


def _at_speed(frame: av.AudioFrame, speed: float) -> Iterator[av.AudioFrame]:
    """Piper's own setting gives each sound a least length, so it falls far short of `speed`."""
    graph = Graph()
    source = graph.add_abuffer(sample_rate=frame.sample_rate, format="flt", layout="mono")
    # One `atempo` is accurate only between half and double.
    steps = [graph.add("atempo", str(speed**0.5)) for _ in range(2)]
    graph.link_nodes(source, *steps, graph.add("abuffersink")).configure()
    graph.push(frame)
    graph.push(None)
    with suppress(EOFError):
        while isinstance(pulled := graph.pull(), av.AudioFrame):
            yield pulled
