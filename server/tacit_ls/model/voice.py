"""What the audio routes take and give, in OpenAI's shapes."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

MOST_CHARACTERS = 4096

AudioKind = Literal["mp3", "opus", "aac", "flac", "wav", "pcm"]


class Speech(BaseModel):
    """`model` and `voice` are among the fields that are ignored: a server has one of each."""

    model_config = ConfigDict(str_strip_whitespace=True)

    input: str = Field(min_length=1, max_length=MOST_CHARACTERS)
    response_format: AudioKind = "mp3"
    speed: float = Field(default=1, ge=0.25, le=4)
    stream_format: Literal["audio"] = "audio"


class Segment(BaseModel):
    id: int
    start: float
    end: float
    text: str


class Transcript(BaseModel):
    text: str
    language: str
    duration: float
    segments: list[Segment]
