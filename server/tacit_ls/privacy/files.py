"""Files that hold secrets by their very name."""

from fnmatch import fnmatchcase
from pathlib import PurePath

_NAMES = """
    .env .env.* .env-* .env_* *.env .envrc .flaskenv .dev.vars
    *.pem *.key *.p8 *.p12 *.pfx *.ppk *.jks *.keystore *.kdbx *.gpg
    id_rsa* id_dsa* id_ecdsa* id_ed25519*
    .netrc _netrc .npmrc .pypirc .pgpass .htpasswd .git-credentials .dockercfg kubeconfig
    credentials credentials.json service-account*.json client_secret*.json
    secrets.json secrets.toml secrets.yaml secrets.yml *.tfvars *.tfstate *.tfstate.backup
""".split()  # noqa: SIM905
_FOLDERS = {".git", ".ssh", ".gnupg", ".aws", ".kube"}
_TEMPLATES = (".example", ".sample", ".template", ".dist")


def is_secret_file(path: PurePath) -> bool:
    *folders, name = (part.lower() for part in path.parts or [""])
    if name == ".git" or _FOLDERS.intersection(folders):
        return True
    return not name.endswith(_TEMPLATES) and any(fnmatchcase(name, each) for each in _NAMES)
