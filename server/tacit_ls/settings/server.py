"""The team server's own settings. `make docs` copies their descriptions to docs/server.md."""

import re
from difflib import get_close_matches
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError, field_validator

from tacit_ls.errors import TacitError, reworded
from tacit_ls.home import Home
from tacit_ls.settings.files import canonical, read_toml, variable, variable_names
from tacit_ls.settings.schema import Seconds, Settings
from tacit_ls.settings.url import normalise_url

Limit = Annotated[int, Field(ge=1)] | None


class Tier(BaseModel):
    """For one user, across all their keys and all nodes. None is no limit."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    requests_per_minute: Limit = None
    tokens_per_minute: Limit = None
    concurrency: Limit = None


_TIERS = {
    "light": Tier(requests_per_minute=60, tokens_per_minute=200_000, concurrency=4),
    "standard": Tier(requests_per_minute=3000, tokens_per_minute=10_000_000, concurrency=256),
    "unlimited": Tier(),
}


class ServerSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    upstreams: tuple[str, ...] = Field(default=(), repr=False)
    """Several model servers, separated by commas. They share `api_key`. Default: `model_url`."""
    upstream_seconds: Seconds = 300
    """How long one may go without sending more of its answer."""
    health_seconds: Seconds = 5
    """Between checks of each."""
    database_url: SecretStr | None = None
    """Such as `postgresql://user:password@host/name`. Default: SQLite."""
    redis_url: SecretStr | None = None
    """Such as `redis://host:6379`."""
    jwt_secret: SecretStr | None = Field(default=None, min_length=32)
    """At least 32 characters, the same on every node. Set it, and a copy of the database cannot
    forge a token. Default: made once, and kept in the database."""
    tiers: dict[str, Tier] = _TIERS
    """More [tiers](#limits), or other limits for the usual ones. Only in the file. Default:
    `light`, `standard` and `unlimited`."""
    cache_seconds: int = Field(default=600, ge=0)
    """`0` turns the response cache off."""
    request_megabytes: int = Field(default=25, ge=1)
    """A larger body gets a 413."""
    drain_seconds: Seconds = 60
    """The longest wait after SIGTERM."""
    retention_days: int = Field(default=365, ge=1)
    """How long usage, audit entries and [observations](team.md#observations) are kept."""
    whisper_model: str = "openai/whisper-base"
    """For [voice](voice.md): a Whisper model's name at Hugging Face, or its folder's full path. The
    weights must be safetensors."""
    piper_voice: str = "en_US-ljspeech-medium"
    """A name in `rhasspy/piper-voices`, or the full path of an `.onnx` file with its `.onnx.json`
    beside it."""

    def tier(self, name: str) -> Tier:
        """A key may name one that has since been taken out of the settings."""
        return self.tiers.get(name) or self.tiers["light"]

    def model_urls(self, models: Settings) -> tuple[str, ...]:
        return self.upstreams or ((models.model_url,) if models.model_url else ())

    @field_validator("upstreams", mode="before")
    @classmethod
    def _as_pasted(cls, urls: object) -> object:
        listed = re.findall(r"[^\s,]+", urls) if isinstance(urls, str) else urls
        if isinstance(listed, list | tuple):
            return [*dict.fromkeys(normalise_url(str(each)) for each in listed)]
        return listed

    @field_validator("tiers")
    @classmethod
    def _beside_the_usual(cls, tiers: dict[str, Tier]) -> dict[str, Tier]:
        return _TIERS | tiers


def load_server_settings(home: Home) -> ServerSettings:
    """From the environment, and then `server.toml`."""
    variables = variable_names(ServerSettings.model_fields)
    if "," in variable("TACIT_MODEL_URL") and not variable("TACIT_UPSTREAMS"):
        variables["upstreams"] = "TACIT_MODEL_URL"
    given = {name: value for name, each in variables.items() if (value := variable(each))}
    saved = {canonical(name): each for name, each in read_toml(home.server_file).items()}
    try:
        return ServerSettings.model_validate(saved | given)
    except ValidationError as invalid:
        error = invalid.errors()[0]  # pydantic's own text quotes the value, which may be a secret.
        path = [str(part) for part in error["loc"]]
        origin = variables[path[0]] if path[0] in given else home.server_file
        reason = _reason(path, error["type"], error["msg"])
        message = f"`{'.'.join(path[:3])}` in {origin} is not valid: {reason}."
        raise TacitError("bad_settings", message) from None


def _reason(path: list[str], kind: str, said: str) -> str:
    """`kind` and `said` are pydantic's type and message for the value at `path`."""
    if path[0] in Settings.model_fields:
        return "it belongs in config.toml, or the environment"
    if kind != "extra_forbidden":
        return reworded(said.replace("items after validation", "characters"))
    known = [*ServerSettings.model_fields, *Tier.model_fields]
    if close := get_close_matches(path[-1].lower(), known, n=1, cutoff=0.4):
        return f"there is no such setting (did you mean `{close[0]}`?)"
    return "there is no such setting"
