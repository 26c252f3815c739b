import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.memory.adapters import Adapter, Shelf
from tacit_ls.memory.observation import Observation
from tacit_ls.memory.store import Store
from tacit_ls.training.serving import open_shelf
from tacit_ls.workspace.repository import Repository


def test_rolling_back_goes_to_the_adapter_before_and_then_to_the_base(shelf, trained):
    trained("first", promoted=True)
    trained("lost")
    shelf.refuse("lost", "It was worse.")
    trained("second", promoted=True, share=0.5)

    assert shelf.current().name == "second"
    assert shelf.roll_back().name == "first"
    assert shelf.read().share_of("first") == 1
    assert shelf.roll_back() is None
    assert [each.state for each in shelf.all()] == ["refused"] * 3
    with pytest.raises(TacitError, match="base model answers"):
        shelf.roll_back()


def test_adding_an_adapter_cannot_promote_it_or_replace_another(shelf):
    shelf.add(Adapter(name="a", base="b", rank=1, state="promoted"))

    assert (shelf.current(), shelf.find("a").state) == (None, "untried")
    with pytest.raises(TacitError, match="already"):
        shelf.add(Adapter(name="a", base="other", rank=1))


def test_adapters_follow_their_repository_from_before_its_first_observation(
    project, git, tmp_path, shelf, trained
):
    trained("ours")
    git("remote", "add", "origin", "https://example.invalid/shop.git")
    with closing(Store(Home.find().store_file)) as store:
        store.append(Repository(project).checkout().keys, [Observation(kind="suggested")])
    moved = project.rename(tmp_path / "moved")

    assert [each.name for each in open_shelf(Home.find(), moved).all()] == ["ours"]
    assert open_shelf(Home.find(), tmp_path / "another").all() == []


@pytest.mark.parametrize("name", ["", "..", "../x", "a/b", "/a", "Upper", "base", "a" * 65, "a\n"])
def test_a_name_that_is_not_a_plain_one_is_refused(shelf, name):
    with pytest.raises(TacitError, match="cannot be called"):
        shelf.folder(name)


def test_an_imported_repository_id_cannot_lead_out_of_the_folder():
    folder = Shelf(Home.find(), "../../elsewhere").folder("a")

    assert folder.resolve().parent.parent == Home.find().adapters_folder.resolve()


def test_only_the_owner_can_read_anything(trained):
    trained("a", promoted=True)
    top = Home.find().adapters_folder

    assert [each for each in (top, *top.rglob("*")) if each.stat().st_mode & 0o077] == []


def test_writers_at_the_same_time_lose_nothing():
    def add(number):
        Shelf(Home.find(), "repository").add(Adapter(name=f"a{number}", base="b", rank=1))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(add, range(16)))

    assert len(Shelf(Home.find(), "repository").all()) == 16


@pytest.mark.parametrize(
    ("content", "advice"), [(json.dumps({"format": 2}), "Upgrade"), ("{", "Move it aside")]
)
def test_a_shelf_that_cannot_be_read_is_left_as_it_is(shelf, trained, content, advice):
    file = trained("a").parent / "_shelf.json"
    file.write_text(content)

    with pytest.raises(TacitError, match=advice):
        shelf.promote("a", "It won.")
    assert file.read_text() == content


@pytest.mark.parametrize("share", [0, -1, 1.5, float("nan")])
def test_a_share_out_of_range_promotes_nothing(shelf, trained, share):
    trained("a")

    with pytest.raises(TacitError, match="above 0"):
        shelf.promote("a", "It won.", share)
    assert shelf.current() is None
