import keyring
import keyring.backend
import pytest

from tacit_ls.errors import TacitError
from tacit_ls.home import Home, write_private
from tacit_ls.settings.keys import load_key, save_key
from tacit_ls.settings.schema import Settings
from tacit_ls.settings.sources import Source, load_settings
from tacit_ls.settings.url import normalise_url


@pytest.mark.parametrize(
    ("pasted", "url"),
    [
        ("localhost:8000", "http://localhost:8000/v1"),
        ("  http://gpu:8000/ ", "http://gpu:8000/v1"),
        ("http://gpu:8000/v1/", "http://gpu:8000/v1"),
        ("HTTP://gpu/v1/chat/completions", "http://gpu/v1"),
        ("gpu:8000/chat/completions/", "http://gpu:8000/v1"),
        ('"[::1]:8000/v1/models"', "http://[::1]:8000/v1"),
        ("gpu:8001/v1/embeddings", "http://gpu:8001/v1"),
        ("llm.example.com/team", "https://llm.example.com/team/v1"),
        ("https://example.com/v1beta/openai", "https://example.com/v1beta/openai"),
    ],
)
def test_an_address_is_taken_as_people_paste_it(pasted, url):
    assert normalise_url(pasted) == url


def test_the_editor_outranks_the_environment_the_user_and_then_the_repository(
    project, write, monkeypatch
):
    def origin(*first):
        return load_settings(Home.find(), project, *first).origins["syntax_errors"]

    assert str(write(".tacit/config.toml", 'syntax_errors = "warn"')) == origin()
    write_private(Home.find().settings_file, 'syntax_errors = "warn"')
    assert origin() == str(Home.find().settings_file)
    monkeypatch.setenv("TACIT_SYNTAX_ERRORS", " Warn ")
    assert origin() == "TACIT_SYNTAX_ERRORS"
    assert origin(Source("editor", {"syntaxErrors": "refuse"})) == "editor"


@pytest.mark.parametrize(
    "content", ["not toml", 'syntax_errors = "maybe"', 'model = "big"', 'sintax_errors = "warn"']
)
def test_a_repositorys_bad_settings_are_a_warning(project, write, content):
    write(".tacit/config.toml", content)

    loaded = load_settings(Home.find(), project)

    assert (loaded.settings, len(loaded.warnings)) == (Settings(embeddings=False), 1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_users_file_is_read_as_windows_saves_it(home, encoding):
    home.mkdir()
    (home / "config.toml").write_bytes('# café\r\nModel = "m"\r\ntimeot = 3\r\n'.encode(encoding))

    loaded = load_settings(Home.find(), None)

    assert loaded.settings.model == "m"
    assert "Did you mean `timeout`?" in loaded.warnings[0]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("MODEL_URL", "ftp://x"),
        ("MODEL_URL", "x:port"),
        ("TIMEOUT", "-1"),
        ("API_KEY", "sëcret"),
        ("HEADERS", "sëcret"),
    ],
)
def test_a_bad_value_is_named_but_not_quoted(monkeypatch, name, value):
    monkeypatch.setenv(f"TACIT_{name}", value)

    with pytest.raises(TacitError, match=f"TACIT_{name} is not valid") as error:
        load_settings(Home.find(), None)
    assert "sëcret" not in error.value.message


def test_a_key_goes_to_the_keychain_and_only_to_its_own_server(home):
    class Keychain(keyring.backend.KeyringBackend):
        priority = 0

        def set_password(self, service, account, password):
            held[account] = password

        def get_password(self, service, account):
            return held.get(account)

    held, before = {}, keyring.get_keyring()
    keyring.set_keyring(Keychain())
    try:
        save_key(Home.find(), "http://one/v1", "the-key")
        assert [load_key(Home.find(), f"http://{host}/v1") for host in ("one", "two")] == [
            "the-key",
            None,
        ]
    finally:
        keyring.set_keyring(before)
    assert "the-key" not in (home / "keys.json").read_text()


def test_a_tilde_that_names_no_user_is_part_of_the_folders_name(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TACIT_HOME", "~no-such-user")

    assert Home.find().config == tmp_path / "~no-such-user"


@pytest.mark.parametrize(
    ("name", "value", "reason"),
    [
        ("LEARN", "flase", "it must be true or false"),
        ("AGENT_STEPS", "many", "it must be a whole number"),
        ("TIMEOUT", "soon", "it must be a number"),
        ("TIMEOUT", "-1", "it must be greater than 0"),
    ],
)
def test_a_wrong_value_is_explained_in_plain_words(name, value, reason, monkeypatch):
    monkeypatch.setenv(f"TACIT_{name}", value)

    with pytest.raises(TacitError, match=f"is not valid: {reason}\\.$"):
        load_settings(Home.find(), None)


@pytest.mark.parametrize(
    ("words", "reason"),
    [("memory forget --before 29/12/2026", "2026-06-01"), ("learn --commits x", "whole number")],
)
def test_so_is_a_wrong_flag(words, reason, tacit, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")

    done = tacit(*words.split())

    assert (done.returncode, reason in done.stderr) == (2, True)
