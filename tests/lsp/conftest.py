import pytest

from tests.support.profiles import PLAIN_CLIENTS


@pytest.fixture
def start_plain(new_editor, model):
    return lambda name="neovim": new_editor().start(review=None, **PLAIN_CLIENTS[name])


@pytest.fixture
async def plain(start_plain):
    return await start_plain()


@pytest.fixture(params=PLAIN_CLIENTS)
async def any_plain(request, start_plain):
    return await start_plain(request.param)
