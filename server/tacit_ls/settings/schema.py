"""Every setting. `make docs` copies their descriptions to docs/settings.md."""

import json
import re
from pathlib import Path
from typing import Annotated, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationInfo, field_validator

from tacit_ls.settings.url import normalise_url

LessonKind = Literal["rewrites", "examples", "conventions", "notes"]
CompletionMode = Literal["off", "manual", "auto"]
"""From least to most."""
FamilyName = Literal["qwen", "starcoder", "deepseek", "codellama", "codestral"]
Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]

# A shorter value, such as a header's "true", would be masked all over the user's code.
_SHORTEST_SECRET = 8
_SWITCH_WORDS = {"true": "auto", "on": "auto", "1": "auto", "false": "off", "0": "off"}


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, str_strip_whitespace=True, protected_namespaces=())

    model_url: str | None = Field(default=None, repr=False)
    """The model server. The scheme, `/v1` and `/chat/completions` are optional. Default: the
    embedded model."""
    model: str | None = None
    """For the embedded model: a Hugging Face name, or a folder's full path. Default: the server's
    first base model."""
    api_key: SecretStr | None = None
    """Sent as a bearer token. Default: the key from `tacit setup`."""
    headers: dict[str, SecretStr] = Field(default_factory=dict)
    """Extra HTTP headers: a table, or in the variable JSON or `Name: value` lines."""
    proxy: SecretStr | None = None
    """An HTTP or SOCKS proxy. Loopback never goes through one. Default: `HTTPS_PROXY` and the
    like."""
    ca_bundle: Path | None = None
    """A PEM file of authorities to trust besides the system's. A relative path starts at the
    folder of your `config.toml`."""
    context_window: int | None = Field(default=None, ge=512)
    """In tokens. It can only lower a window that the server tells. Default: what the server tells,
    or 4096."""
    timeout: Seconds = 60
    """Seconds that a model server may go without sending new text. A whole reply may take 30 times
    as long."""
    syntax_errors: Literal["refuse", "warn"] = "refuse"
    """`"warn"` offers an edit that does not parse, for code that is newer than Tacit's grammars."""
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    """For the embedded model and for training: `"cpu"`, `"cuda"` or `"mps"`."""
    idle_seconds: Seconds = 600
    """How long the embedded model stays loaded after its last request."""
    adapters_path: str | None = None
    """Where the model server finds its copy or mount of the
    [adapters](adapters.md#a-server-on-another-machine) folder. Default: the same path as here."""
    log_prompts: bool = False
    """Writes prompts and replies to the log, with secrets masked."""
    learn: bool = True
    """`false` pauses [learning](lessons.md). Existing lessons still act."""
    lessons: frozenset[LessonKind] = frozenset(get_args(LessonKind))
    """The kinds that act: a list of `"rewrites"`, `"examples"`, `"conventions"` and `"notes"`. In
    the variable, those words or `none`. Default: all."""
    embeddings: bool = True
    """`false` recalls lessons and searches code without them."""
    embeddings_url: str | None = Field(default=None, repr=False)
    """A server for `/v1/embeddings`. It gets `api_key` and `headers` only if it is `model_url` too.
    Default: the embedded model's worker."""
    embeddings_model: str | None = None
    """The model at `embeddings_url`. Default: that server's first."""
    team: bool | None = None
    """Syncs the [team's lessons](team.md). Default: `true` if `team_url` is set."""
    team_url: str | None = Field(default=None, repr=False)
    """The team server. It gets `api_key` and `headers` only if it is `model_url` too. Default:
    `model_url`, if that is a `tacit serve`."""
    team_api_key: SecretStr | None = None
    """Your key for the team server. Default: the key saved for that server."""
    team_observations: bool = False
    """[Uploads](team.md#observations) your observations to the team server."""
    completions: CompletionMode = "auto"
    """[Completions](completions.md) as you type. `"manual"` gives them only when you ask, and
    `"off"` never."""
    completions_off: frozenset[str] = frozenset()
    """Languages that get none: a list of names, editors' ids or extensions. In the variable,
    separated by commas."""
    completions_delay: float = Field(default=0.1, ge=0, allow_inf_nan=False)
    """Seconds of pause in your typing before the model is asked."""
    completions_url: str | None = Field(default=None, repr=False)
    """A server of their own. It gets `api_key`, `headers`, `model` and `context_window` only if it
    is `model_url` too. Default: `model_url`."""
    completions_model: str | None = None
    """The model for completions. Default: `model`, or their own server's first."""
    completions_api_key: SecretStr | None = None
    """The key for `completions_url`. Default: the key saved for that server."""
    completions_family: FamilyName | None = None
    """`"qwen"`, `"starcoder"`, `"deepseek"`, `"codellama"` or `"codestral"`. Default: told from the
    model's name."""
    agent_steps: int = Field(default=50, ge=1)
    """Requests to the model in one turn of the [agent](agent.md)."""
    agent_tokens: int = Field(default=1_000_000, ge=1)
    """Tokens sent and received in one turn. Each request counts its whole prompt."""
    agent_seconds: Seconds = 1800
    """For one turn, without the time that you take to answer."""
    tool_calls: Literal["auto", "text"] = "auto"
    """`"text"` lists the tools in the prompt, and never sends `tools`."""
    parallel_tasks: int = Field(default=3, ge=1)
    """How many [tasks](agent.md#parallel-tasks) work at once."""
    allowed_commands: tuple[str, ...] = ()
    """[Prefixes](agent.md#approvals) that need no approval. In the variable, this and the other
    lists are separated by commas."""
    command_seconds: Seconds = 30
    """For a command in the [sandbox](sandbox.md)."""
    command_megabytes: int = Field(default=512, ge=16)
    """Of data, for each of its processes."""
    test_seconds: Seconds = 600
    """For tests and lint, and for git and deploy tools."""
    test_megabytes: int = Field(default=4096, ge=16)
    """For tests, lint and background jobs."""
    sandbox: Literal["auto", "copy", "none"] = "auto"
    """`"copy"` uses no overlay, and `"none"` no sandbox."""
    sandbox_paths: tuple[Path, ...] = ()
    """More folders that commands may read."""
    sandbox_env: tuple[str, ...] = ()
    """The names of more variables that commands get."""
    web: bool = False
    """Gives the agent the [web tools](tools.md#web)."""
    web_private_hosts: tuple[str, ...] = ()
    """Private places that they may reach: names, `host:port`, addresses or CIDR ranges."""
    searxng_url: str | None = Field(default=None, repr=False)
    """Your SearXNG, for `search_web`."""
    deploy: bool = False
    """Gives the agent the [deploy tools](tools.md#deploy)."""

    @property
    def secrets(self) -> list[str]:
        """Our own credentials, which the user's code may hold too."""
        values = [self.api_key, self.completions_api_key, self.team_api_key, *self.headers.values()]
        texts = [value.get_secret_value() for value in values if value]
        return [text for text in texts if len(text) >= _SHORTEST_SECRET]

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
        if isinstance(kinds, str | list):
            words = kinds if isinstance(kinds, str) else " ".join(map(str, kinds))
            return {*re.findall(r"\w+", words.lower())} - {"none"}
        return kinds

    @field_validator("completions", mode="before")
    @classmethod
    def _as_a_switch_too(cls, mode: object) -> object:
        word = str(mode).strip().lower()
        return _SWITCH_WORDS.get(word, word)

    @field_validator("completions_off", mode="before")
    @classmethod
    def _from_names(cls, names: object) -> object:
        listed = re.findall(r"[^\s,;]+", names) if isinstance(names, str) else names
        if not isinstance(listed, list):
            return listed
        return [str(each).strip().lower().lstrip("*.") for each in listed]

    @field_validator(
        "allowed_commands", "sandbox_paths", "sandbox_env", "web_private_hosts", mode="before"
    )
    @classmethod
    def _from_a_line(cls, items: object, about: ValidationInfo) -> object:
        if not isinstance(items, str):
            return items
        # What follows a `;` in a command must not become an allowed command of its own.
        between = r"[,\n]" if about.field_name == "allowed_commands" else r"[,;\n]"
        return [each.strip() for each in re.split(between, items) if each.strip()]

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


def with_fewer_completions(settings: Settings, asked: Settings) -> Settings:
    """`settings`, with no more completions than `asked` allows."""
    mode = min(settings.completions, asked.completions, key=get_args(CompletionMode).index)
    languages = settings.completions_off | asked.completions_off
    return settings.model_copy(update={"completions": mode, "completions_off": languages})
