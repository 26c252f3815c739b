import pytest

from tacit_ls.home import Home
from tacit_ls.memory.adapters import Adapter
from tacit_ls.training.serving import open_shelf
from tests.support.tiny_model import make_adapter


@pytest.fixture
def model(model):
    model.loads_while_running = True
    return model


@pytest.fixture
def shelf(project):
    return open_shelf(Home.find(), project)


@pytest.fixture
def trained(shelf):
    def trained(name, base="scripted", *, promoted=False, share=1.0, rank=4, **options):
        make_adapter(shelf.folder(name), base, rank=rank, **options)
        shelf.add(Adapter(name=name, base=str(base), rank=rank))
        if promoted:
            shelf.promote(name, "It won.", share)
        return shelf.folder(name)

    return trained
