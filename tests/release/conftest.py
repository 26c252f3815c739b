import pytest

from tests.support.installs import CHECKOUT, uv


@pytest.fixture(scope="session")
def dist(tmp_path_factory):
    """As `make dist` builds them: the source package, and from that the wheel."""
    folder = tmp_path_factory.mktemp("dist")
    uv("build", "--out-dir", folder, CHECKOUT)
    return folder


@pytest.fixture(scope="session")
def wheel(dist):
    return next(dist.glob("*.whl"))


@pytest.fixture(scope="session")
def source_package(dist):
    return next(dist.glob("*.tar.gz"))


@pytest.fixture(autouse=True)
def compiled_once(monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
