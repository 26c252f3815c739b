"""Hearing and speaking through the team server that is the user's model server."""

import ssl
from typing import Any

import httpx

from tacit_ls.errors import TacitError
from tacit_ls.model import failures
from tacit_ls.model.connection import Connection, Explain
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
        return str((await self.read_json(response)).get("text") or "").strip()

    async def speak(self, speech: Speech) -> bytes:
        return (await self._post("speech", json=speech.model_dump())).content

    async def _post(self, route: str, **body: Any) -> httpx.Response:
        url = self._base.copy_with(path=f"{self._base.path}/audio/{route}")
        try:
            response = await self._http.post(url, **body)
        except (httpx.RequestError, ssl.SSLError) as error:
            raise failures.from_transport(error, self.url, self._settings.timeout) from error
        if not response.is_success:
            raise self.refusal(response.status_code, response.text)
        return response

    def refusal(self, status: int, body: str, explain: Explain | None = None) -> TacitError:
        if status in (404, 405):
            return TacitError("no_voice", f"The server at {self.url} has no voice. {_ADVICE}")
        if status not in (400, 413, 501, 503):  # For these the usual advice is about prompts.
            return super().refusal(status, body, explain)
        said = failures.explanation(body) or f"HTTP {status}"
        for secret in self._settings.secrets:
            said = said.replace(secret, "(key)")
        return TacitError("voice_failed", f"The server at {self.url} said: {said[:400]}")
