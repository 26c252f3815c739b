"""OpenAI's audio routes."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request, Response, UploadFile
from fastapi.responses import JSONResponse, PlainTextResponse

from tacit_ls.gateway.callers import Caller, Node
from tacit_ls.model.voice import MOST_CHARACTERS, Speech

router = APIRouter(prefix="/v1/audio")

_MEDIA_TYPES = {
    "mp3": "audio/mpeg",
    "opus": "audio/ogg",
    "aac": "audio/aac",
    "flac": "audio/flac",
    "wav": "audio/wav",
    "pcm": "audio/pcm",
}


@router.post("/transcriptions", responses={200: {"content": {"text/plain": {}}}})
async def transcribe(
    request: Request,
    team: Node,
    key: Caller,
    file: UploadFile,
    language: Annotated[str, Form(max_length=40)] = "",
    prompt: Annotated[str, Form(max_length=MOST_CHARACTERS)] = "",
    response_format: Annotated[Literal["json", "text", "verbose_json"], Form()] = "json",
) -> Response:
    heard = await team.voice.transcribe(
        key, await file.read(), language.strip(), prompt.strip(), request.is_disconnected
    )
    if response_format == "text":
        return PlainTextResponse(f"{heard.text}\n")
    return JSONResponse(heard.model_dump(include={"text"} if response_format == "json" else None))


@router.post(
    "/speech",
    response_class=Response,
    responses={200: {"content": {each: {} for each in _MEDIA_TYPES.values()}}},
)
async def speak(request: Request, team: Node, key: Caller, speech: Speech) -> Response:
    audio = await team.voice.speak(key, speech, request.is_disconnected)
    return Response(audio, media_type=_MEDIA_TYPES[speech.response_format])
