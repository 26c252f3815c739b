"""Hearing and speaking through the team server that is the user's model server."""

from typing import Any

from tacit_ls.errors import TacitError
from tacit_ls.model import failures
from tacit_ls.model.answer import Answer
from tacit_ls.model.connection import Connection
from tacit_ls.model.voice import Speech
from tacit_ls.settings.schema import Settings

_ADVICE = "Set TACIT_MODEL_URL to a `tacit serve` that has the extra `voice`, or leave out --voice."


class VoiceClient(Connection):
    def __init__(self, settings: Settings) -> None:
        if not settings.model_url:
            raise TacitError("no_voice", f"Voice needs a server, and none is set. {_ADVICE}")
        super().__init__(settings.model_url, settings)

    async def check(self) -> None:
        """Before the user has said anything in vain. It also has the server load its models."""
        await self.transcribe(await self.speak(Speech(input="Ready.", response_format="wav")))

    async def transcribe(self, wav: bytes) -> str:
        file = ("speech.wav", wav, "audio/wav")
        response = await self._post("transcriptions", files={"file": file})
        heard = await self.read_json(response)
        return str(heard.get("text") or "").strip()

    async def speak(self, speech: Speech) -> bytes:
        return (await self._post("speech", json=speech.model_dump())).content

    async def _post(self, route: str, **content: Any) -> Answer:
        answer = await self.fetch("POST", f"audio/{route}", **content)
        if answer.is_success:
            return answer
        status = answer.status_code
        if status in (404, 405):
            raise TacitError("no_voice", f"The server at {self.url} has no voice. {_ADVICE}")
        if status in (400, 413, 501, 503):  # For these the usual advice is about prompts.
            said = failures.explanation(answer.text, self._settings.secrets) or f"HTTP {status}"
            raise TacitError("voice_failed", f"The server at {self.url} said: {said[:400]}")
        raise self.refusal(status, answer.text)
