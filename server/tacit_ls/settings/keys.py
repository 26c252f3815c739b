"""API keys, kept per endpoint so that one server's key is never sent to another."""

import json
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from tacit_ls.errors import TacitError
from tacit_ls.home import Home, write_private
from tacit_ls.settings.url import for_display

_SERVICE = "tacit"
# The keys file also lists the keys that are in the keychain, so that nothing asks the keychain,
# which may be slow or prompt for a password, about an endpoint that has no key.
_IN_KEYCHAIN = None


def save_key(home: Home, url: str, key: str) -> str:
    """Returns where the key went."""
    import keyring

    account = for_display(url)
    in_keychain = False
    with suppress(Exception):  # Each backend fails in its own way, and some just forget.
        keyring.set_password(_SERVICE, account, key)
        in_keychain = keyring.get_password(_SERVICE, account) == key
    try:
        keys = _read(home.keys_file)
    except TacitError:
        home.keys_file.replace(home.keys_file.with_suffix(".damaged"))
        keys = {}
    keys[account] = _IN_KEYCHAIN if in_keychain else key
    write_private(home.keys_file, json.dumps(keys, indent=2))
    return "the system's keychain" if in_keychain else str(home.keys_file)


def load_key(home: Home, url: str) -> str | None:
    account, keys = for_display(url), _read(home.keys_file)
    if account in keys and keys[account] is _IN_KEYCHAIN:
        with suppress(Exception):  # A locked keychain ends in the server's 401, which is explained.
            return _from_keychain(account, home.keys_file.stat().st_mtime_ns)
    return keys.get(account)


@lru_cache(maxsize=8)
def _from_keychain(account: str, _saved_at: int) -> str | None:
    """`_saved_at` is only for the cache, which must miss once `tacit setup` has run again."""
    import keyring

    return keyring.get_password(_SERVICE, account)


def _read(file: Path) -> dict[str, str | None]:
    try:
        return dict(json.loads(file.read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError, TypeError) as error:
        message = f"{file} cannot be read. Run `tacit setup` to save the key again."
        raise TacitError("bad_settings", message) from error
