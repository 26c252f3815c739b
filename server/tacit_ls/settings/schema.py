"""Every setting. A test holds docs/settings.md to this list."""

import json
import re
from pathlib import Path
from typing import Annotated, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, SecretStr, field_validator

from tacit_ls.settings.url import normalise_url

LessonKind = Literal["rewrites", "examples", "conventions", "notes"]
CompletionMode = Literal["off", "manual", "auto"]
"""From least to most."""
FamilyName = Literal["qwen", "starcoder", "deepseek", "codellama", "codestral"]
Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, str_strip_whitespace=True, protected_namespaces=())

    model_url: str | None = Field(default=None, repr=False)
    model: str | None = None
    api_key: SecretStr | None = None
    headers: dict[str, SecretStr] = Field(default_factory=dict)
    proxy: SecretStr | None = None
    ca_bundle: Path | None = None
    context_window: int | None = Field(default=None, ge=512)
    timeout: Seconds = 60
    syntax_errors: Literal["refuse", "warn"] = "refuse"
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    idle_seconds: Seconds = 600
    adapters_path: str | None = None
    log_prompts: bool = False
    learn: bool = True
    lessons: frozenset[LessonKind] = frozenset(get_args(LessonKind))
    embeddings: bool = True
    embeddings_url: str | None = Field(default=None, repr=False)
    embeddings_model: str | None = None
    team: bool | None = None
    team_url: str | None = Field(default=None, repr=False)
    team_api_key: SecretStr | None = None
    team_observations: bool = False
    completions: CompletionMode = "auto"
    completions_off: frozenset[str] = frozenset()
    completions_delay: float = Field(default=0.1, ge=0, allow_inf_nan=False)
    completions_url: str | None = Field(default=None, repr=False)
    completions_model: str | None = None
    completions_api_key: SecretStr | None = None
    completions_family: FamilyName | None = None
    agent_steps: int = Field(default=50, ge=1)
    agent_tokens: int = Field(default=1_000_000, ge=1)
    agent_seconds: Seconds = 1800
    tool_calls: Literal["auto", "text"] = "auto"
    parallel_tasks: int = Field(default=3, ge=1)
    allowed_commands: tuple[str, ...] = ()
    command_seconds: Seconds = 30
    command_megabytes: int = Field(default=512, ge=16)
    test_seconds: Seconds = 600
    test_megabytes: int = Field(default=4096, ge=16)
    sandbox: Literal["auto", "copy", "none"] = "auto"
    sandbox_paths: tuple[Path, ...] = ()
    sandbox_env: tuple[str, ...] = ()
    web: bool = False
    web_private_hosts: tuple[str, ...] = ()
    searxng_url: str | None = Field(default=None, repr=False)
    deploy: bool = False

    @property
    def secrets(self) -> list[str]:
        """Our own credentials, which the user's code may hold too."""
        values = [self.api_key, self.completions_api_key, self.team_api_key, *self.headers.values()]
        return [text for value in values if value and len(text := value.get_secret_value()) >= 8]

    @property
    def is_in_a_team(self) -> bool:
        """Syncing names the repository to a server, so the user must have asked for it."""
        return self.team_url is not None if self.team is None else self.team

    @field_validator("model_url", "embeddings_url", "completions_url", "team_url")
    @classmethod
    def _as_pasted(cls, url: str | None) -> str | None:
        return normalise_url(url) if url else None

    @field_validator(
        "syntax_errors", "device", "completions_family", "tool_calls", "sandbox", mode="before"
    )
    @classmethod
    def _in_any_case(cls, choice: object) -> object:
        return choice.strip().lower() if isinstance(choice, str) else choice

    @field_validator("lessons", mode="before")
    @classmethod
    def _from_words(cls, kinds: object) -> object:
        return {*re.findall(r"\w+", kinds.lower())} - {"none"} if isinstance(kinds, str) else kinds

    @field_validator("completions", mode="before")
    @classmethod
    def _as_a_switch_too(cls, mode: object) -> object:
        word = str(mode).strip().lower()
        return {"true": "auto", "on": "auto", "1": "auto", "false": "off", "0": "off"}.get(
            word, word
        )

    @field_validator("completions_off", mode="before")
    @classmethod
    def _from_names(cls, names: object) -> object:
        listed = re.findall(r"[^\s,]+", names) if isinstance(names, str) else names
        return [str(each).lower() for each in listed] if isinstance(listed, list) else listed

    @field_validator(
        "allowed_commands", "sandbox_paths", "sandbox_env", "web_private_hosts", mode="before"
    )
    @classmethod
    def _from_a_line(cls, items: object) -> object:
        listed = re.split(r"[,\n]", items) if isinstance(items, str) else None
        return items if listed is None else [each.strip() for each in listed if each.strip()]

    @field_validator("headers", mode="before")
    @classmethod
    def _from_environment(cls, headers: object) -> object:
        if not isinstance(headers, str):
            return headers
        if headers.lstrip().startswith("{"):
            return json.loads(headers)
        pairs = [line.partition(":") for line in headers.strip().splitlines()]
        if not all(colon for _, colon, _ in pairs):
            raise ValueError('write it as `Name: value` or as {"Name": "value"}')
        return {name: value for name, _, value in pairs}

    @field_validator("api_key", "completions_api_key", "team_api_key", "headers")
    @classmethod
    def _fit_for_a_header(cls, value: SecretStr | dict[str, SecretStr] | None) -> object:
        headers = value if isinstance(value, dict) else {"key": value or SecretStr("")}
        for name, content in headers.items():
            if not re.fullmatch(r"[\w.-]+", name, re.ASCII):
                raise ValueError("a header's name takes letters, digits and dashes only")
            if not re.fullmatch(r"[ -~]*", content.get_secret_value()):
                raise ValueError("it holds a line break or a character outside ASCII")
        return value


# A repository is not trusted, and nor are editor settings that may be stored in one. Any other
# setting could send code elsewhere, start a download or write code to a log.
HARMLESS = frozenset({"syntax_errors", "completions", "completions_off"})


def with_less(settings: Settings, asked: Settings) -> Settings:
    """No more completions than either allows."""
    mode = min(settings.completions, asked.completions, key=get_args(CompletionMode).index)
    languages = settings.completions_off | asked.completions_off
    return settings.model_copy(update={"completions": mode, "completions_off": languages})
