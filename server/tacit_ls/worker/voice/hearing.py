"""Words from a recording, with Whisper."""

from pathlib import Path
from typing import Any

from tacit_ls.errors import TacitError
from tacit_ls.model.voice import Segment, Transcript
from tacit_ls.worker.voice.audio import HEARING_RATE, Samples, decode
from tacit_ls.worker.voice.files import Announce, fetching, whisper_folder
from tacit_ls.worker.voice.pauses import has_speech, stretches

_VARIABLE = "TACIT_WHISPER_MODEL"
# Together they fit Whisper's 448 positions. The second also ends a phrase that repeats for ever.
_PROMPT_TOKENS, _TOKENS_A_SECOND = 64, 12


class Ear:
    def __init__(self, name: str, announce: Announce) -> None:
        self._name, self._announce = name, announce
        self._whisper: _Whisper | None = None

    def hear(self, content: bytes, language: str, prompt: str) -> bytes:
        samples = decode(content)
        segments: list[Segment] = []
        whisper = self._loaded()
        language = whisper.code_of(language) if language else ""
        for each in stretches(samples):
            if not has_speech(samples[each]):
                continue
            text, heard_in = whisper.words(samples[each], language, prompt)
            if text:
                start, end = each.start / HEARING_RATE, each.stop / HEARING_RATE
                segments.append(Segment(id=len(segments), start=start, end=end, text=text))
                language = heard_in
        transcript = Transcript(
            text=" ".join(each.text for each in segments),
            language=language,
            duration=len(samples) / HEARING_RATE,
            segments=segments,
        )
        return transcript.model_dump_json().encode()

    def _loaded(self) -> "_Whisper":
        if self._whisper is None:
            with fetching(self._name, _VARIABLE):
                self._whisper = _Whisper(whisper_folder(self._name, self._announce))
        return self._whisper


class _Whisper:
    def __init__(self, folder: Path) -> None:
        import torch
        from transformers import WhisperForConditionalGeneration, WhisperProcessor

        torch.set_grad_enabled(False)
        self._processor = WhisperProcessor.from_pretrained(folder)
        self._model = WhisperForConditionalGeneration.from_pretrained(
            folder, use_safetensors=True, dtype=torch.float32
        )
        # A model for English alone has none, and refuses to be told one.
        tokens = getattr(self._model.generation_config, "lang_to_id", {})
        self._languages: dict[str, int] = {name.strip("<|>"): id for name, id in tokens.items()}

    def code_of(self, language: str) -> str:
        from transformers.models.whisper.tokenization_whisper import TO_LANGUAGE_CODE

        name = language.lower().replace("_", "-").partition("-")[0]  # Browsers say en-US.
        code: str = TO_LANGUAGE_CODE.get(name, name)
        if code not in (self._languages or ["en"]):
            message = "The model does not know that `language`. Give a code such as en, or none."
            raise TacitError("bad_request", message)
        return code

    def words(self, samples: Samples, language: str, prompt: str) -> tuple[str, str]:
        """Returns the words and their language."""
        import torch

        model = self._model
        heard = self._processor(samples, sampling_rate=HEARING_RATE, return_tensors="pt")
        encoded = model.get_encoder()(heard.input_features)
        options: dict[str, Any] = {}
        if self._languages:
            if not language:
                start = torch.tensor([[model.generation_config.decoder_start_token_id]])
                odds = model(encoder_outputs=encoded, decoder_input_ids=start).logits[0, 0]
                language = max(self._languages, key=lambda code: odds[self._languages[code]])
            options |= {"language": language, "task": "transcribe"}
        if prompt := prompt.replace("<|", ""):
            ids = self._processor.get_prompt_ids(prompt, return_tensors="pt")
            options["prompt_ids"] = torch.cat([ids[:1], ids[1:][-_PROMPT_TOKENS:]])
        most = _TOKENS_A_SECOND * (len(samples) // HEARING_RATE + 1)
        tokens = model.generate(encoder_outputs=encoded, max_new_tokens=most, **options)[0]
        return self._processor.decode(tokens, skip_special_tokens=True).strip(), language or "en"
