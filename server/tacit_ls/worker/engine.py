"""Running a model with transformers. Importing this takes seconds."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from tacit_ls.model.devices import choose_device, precision

# Reading a longer prompt than this takes a CPU minutes.
_CPU_WINDOW = 8192
_GPU_WINDOW = 32768
# An edit mostly copies its prompt. Guessing the next tokens from there and checking them in one
# pass gives the text of greedy decoding in fewer passes.
_LOOKUP_TOKENS = 8


@dataclass(frozen=True)
class Adapter:
    name: str
    folder: Path


class Engine:
    def __init__(self, folder: Path, device: str) -> None:
        self._device = choose_device(device)
        self._tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        self._model = AutoModelForCausalLM.from_pretrained(
            folder, dtype=precision(self._device), use_safetensors=True, trust_remote_code=False
        ).to(self._device)
        limit = _CPU_WINDOW if self._device == "cpu" else _GPU_WINDOW
        self.window: int = min(getattr(self._model.config, "max_position_embeddings", limit), limit)
        self._busy = threading.Lock()
        self._adapter: Adapter | None = None
        self._wrapped: Any = None

    def switch_to(self, adapter: Adapter | None) -> None:
        """Raises if the adapter does not fit. None frees the memory of the last one."""
        with self._busy:
            self._attach(adapter)

    def encode(self, messages: list[dict[str, str]]) -> list[int]:
        encoded = self._tokenizer.apply_chat_template(messages, add_generation_prompt=True)
        return list(encoded["input_ids"])

    def generate(
        self,
        prompt: list[int],
        max_tokens: int,
        temperature: float,
        on_text: Callable[[str], None],
        cancelled: threading.Event,
        adapter: Adapter | None = None,
    ) -> tuple[str, int]:
        """Returns the finish reason and the number of tokens. Requests take turns."""
        sampling = (
            {"do_sample": True, "temperature": temperature}
            if temperature
            else {"do_sample": False, "prompt_lookup_num_tokens": _LOOKUP_TOKENS}
        )
        streamer = _Streamer(self._tokenizer, max_tokens, on_text)
        with self._busy, torch.inference_mode():
            if not cancelled.is_set():
                self._attach(adapter)
                tokens = torch.tensor([prompt], device=self._device)
                self._model.generate(
                    tokens,
                    attention_mask=torch.ones_like(tokens),
                    max_new_tokens=max_tokens,
                    repetition_penalty=1.0,
                    streamer=streamer,
                    stopping_criteria=[lambda *_, **__: cancelled.is_set()],
                    **sampling,
                )
        ends = self._model.generation_config.eos_token_id
        has_ended = set(ends if isinstance(ends, list) else [ends]) & set(streamer.tokens)
        return "stop" if has_ended else "length", len(streamer.tokens)

    def _attach(self, adapter: Adapter | None) -> None:
        """One adapter at a time, removed whole, so that the base is exactly what it was."""
        if adapter == self._adapter:
            return
        if self._adapter:
            self._wrapped.unload()
            self._adapter = self._wrapped = None
        if adapter is None:
            return
        from peft import LoraConfig, PeftModel

        config = LoraConfig.from_pretrained(str(adapter.folder))
        # These change the base's own weights, which removing the adapter would not put back.
        changes_base = config.init_lora_weights not in (True, False, "gaussian")
        if config.modules_to_save or config.bias != "none" or changes_base:
            raise ValueError("it changes more of the model than a plain LoRA adapter does")
        config.inference_mode = True
        with torch.inference_mode(False):
            wrapped = PeftModel(self._model, config)
            try:
                if wrapped.load_adapter(str(adapter.folder), "default").missing_keys:
                    raise ValueError("it has no weights for some of this model's layers")
            except BaseException:
                wrapped.unload()
                raise
        self._adapter, self._wrapped = adapter, wrapped.eval()


class _Streamer:
    """transformers' own streamer decodes each line apart, which can lose a line's first space."""

    def __init__(self, tokenizer: Any, limit: int, on_text: Callable[[str], None]) -> None:
        self._tokenizer, self._limit, self._on_text = tokenizer, limit, on_text
        self._has_seen_prompt, self._sent = False, 0
        self.tokens: list[int] = []

    def put(self, tokens: Any) -> None:
        if self._has_seen_prompt:
            self.tokens = (self.tokens + tokens.flatten().tolist())[: self._limit]
            # A character of several bytes may be only half there.
            self._send(self._text().rstrip("\ufffd"))
        self._has_seen_prompt = True

    def end(self) -> None:
        self._send(self._text())

    def _text(self) -> str:
        options = {"skip_special_tokens": True, "clean_up_tokenization_spaces": False}
        return str(self._tokenizer.decode(self.tokens, **options))

    def _send(self, text: str) -> None:
        if len(text) > self._sent:
            self._on_text(text[self._sent :])
            self._sent = len(text)


class Embedder:
    def __init__(self, folder: Path, device: str) -> None:
        from sentence_transformers import SentenceTransformer

        self._model = SentenceTransformer(str(folder), device=choose_device(device))

    def embed(self, texts: list[str]) -> list[list[float]]:
        return list(self._model.encode(texts, normalize_embeddings=True).tolist())
