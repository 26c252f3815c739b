"""The bundles that the user approved: a folder each, with its files and where they are from."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tacit_ls.errors import TacitError
from tacit_ls.home import Home, make_private_folder, write_private
from tacit_ls.tools.extensions.bundle import Bundle, read_bundle
from tacit_ls.tools.extensions.fetching import fetch, public_url
from tacit_ls.workspace.files import stamp_of

_FILES, _PIN = "files", "pin.json"


class Installed:
    """Every method blocks."""

    def __init__(self, home: Home) -> None:
        self._folder = home.data / "extensions"

    def names(self) -> list[str]:
        try:
            return sorted(each for each in os.listdir(self._folder) if each[0] != ".")  # noqa: PTH208
        except OSError:
            return []

    def stamps(self) -> list[str | None]:
        return [stamp_of(self._folder / name / _PIN) for name in self.names()]

    def bundle(self, name: str) -> Bundle:
        try:
            pin = json.loads((self._folder / name / _PIN).read_bytes())
            return read_bundle(self._folder / name / _FILES, pin["url"], pin["commit"])
        except (OSError, ValueError, LookupError, TypeError, TacitError):
            raise TacitError(
                "bad_extension",
                f"The extension in {self._folder / name} is damaged, and is not used. "
                f"Add it again, or run `tacit extensions remove {name}`.",
            ) from None

    @contextmanager
    def offered(self, url: str, ref: str | None) -> Iterator[Bundle]:
        """Fetched to where nothing uses it. Unless it is installed, it is deleted afterwards."""
        with self._aside() as aside:
            files = aside / "new" / _FILES
            commit = fetch(url, ref, aside / "git", files)
            try:
                bundle = read_bundle(files, public_url(url), commit)
                bundle.commands()
            except TacitError as error:  # Its author knows the files by their own names.
                raise TacitError(
                    error.code, error.message.replace(f"{files}{os.sep}", "")
                ) from None
            yield bundle

    def install(self, offered: Bundle) -> None:
        draft, place = offered.folder.parent, self._folder / offered.heading.name
        write_private(draft / _PIN, json.dumps({"url": offered.url, "commit": offered.commit}))
        with self._aside() as aside:
            if place.exists():
                place.rename(aside / "old")
            draft.rename(place)

    def remove(self, name: str) -> None:
        if name not in self.names():
            message = f"No extension is named {name}. `tacit extensions list` shows them."
            raise TacitError("no_such_extension", message)
        with self._aside() as aside:
            (self._folder / name).rename(aside / "old")

    @contextmanager
    def _aside(self) -> Iterator[Path]:
        """On the same disk, so that a running Tacit sees a bundle whole or not at all."""
        try:
            make_private_folder(self._folder)
            with tempfile.TemporaryDirectory(
                prefix=".", dir=self._folder, ignore_cleanup_errors=True
            ) as aside:
                yield Path(aside)
        except OSError as error:
            message = f"{self._folder} cannot be written: {error.strerror}. Check its permissions."
            raise TacitError("unwritable", message) from error
