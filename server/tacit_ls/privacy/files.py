"""Files that hold secrets by their very name."""

import re
from fnmatch import translate
from pathlib import PurePath

_NAMES = """
    .env .env.* .env-* .env_* *.env .envrc .flaskenv .dev.vars
    *.pem *.key *.p8 *.p12 *.pfx *.ppk *.jks *.keystore *.kdbx *.gpg
    id_rsa* id_dsa* id_ecdsa* id_ed25519*
    .netrc _netrc .npmrc .pypirc .pgpass .htpasswd .git-credentials .dockercfg kubeconfig
    credentials credentials.json service-account*.json client_secret*.json
    secrets.json secrets.toml secrets.yaml secrets.yml *.tfvars *.tfstate *.tfstate.backup
""".split()  # noqa: SIM905
_ANY_NAME = re.compile("|".join(map(translate, _NAMES)))
_FOLDERS = {".git", ".ssh", ".gnupg", ".aws", ".kube"}
# Windows opens `.env` for `.env.` and `.env::$DATA`, and `.git` for `GIT~1`.
_DROPPED_BY_WINDOWS = re.compile(r"(?<=[^/. ])(?::[^/]*|[. ]+)(?=/|$)")
_TEMPLATES = (".example", ".sample", ".template", ".dist")


def is_secret_file(path: PurePath) -> bool:
    return is_secret_name(path.as_posix())


def is_secret_name(path: str) -> bool:
    """`path` has forward slashes."""
    path = path.casefold()
    if _is_secret(path):
        return True
    as_windows_opens_it = _DROPPED_BY_WINDOWS.sub("", path).replace("git~1", ".git")
    return as_windows_opens_it != path and _is_secret(as_windows_opens_it)


def _is_secret(path: str) -> bool:
    *folders, name = path.split("/")
    if name == ".git" or _FOLDERS.intersection(folders):
        return True
    return not name.endswith(_TEMPLATES) and _ANY_NAME.match(name) is not None
