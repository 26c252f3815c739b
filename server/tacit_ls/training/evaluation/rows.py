"""Reading a public set's files: JSON or JSON Lines, gzipped or plain."""

import gzip
import zlib
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from tacit_ls.errors import TacitError
from tacit_ls.text.encoding import decode
from tacit_ls.text.json_lines import NotJsonError, records

Row = TypeVar("Row", bound=BaseModel)

_NEXT_STEP = "Give --data the set's folder or file, as its authors publish it."


def read_rows(file: Path, shape: type[Row], what: str) -> list[Row]:
    """`what` is the set's name."""
    rows = []
    for number, each in enumerate(_values(file), start=1):
        try:
            rows.append(shape.model_validate(each))
        except ValidationError as error:
            first = error.errors()[0]
            place = f"`{'.'.join(map(str, first['loc']))}`" if first["loc"] else "it"
            fault = {"missing": "is missing", "none_required": "belongs to another set"}.get(
                first["type"], "has the wrong type"
            )
            raise bad_data(f"{file} is not {what}: in row {number}, {place} {fault}") from error
    if not rows:
        raise bad_data(f"{file} has no rows")
    return rows


def bad_data(reason: str) -> TacitError:
    return TacitError("bad_data", f"{reason}. {_NEXT_STEP}")


def _values(file: Path) -> list[Any]:
    try:
        return [value for _, value in records(_text(file))]
    except NotJsonError as error:
        raise bad_data(f"Line {error.line} of {file} is not JSON") from None


def _text(file: Path) -> str:
    try:
        content = file.read_bytes()
        if content.startswith(b"\x1f\x8b"):
            content = gzip.decompress(content)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise bad_data(f"{file} is a damaged gzip file") from error
    except OSError as error:
        raise bad_data(f"{file} cannot be read: {error.strerror}") from error
    if (decoded := decode(content)) is None:
        raise bad_data(f"{file} is not JSON or JSON Lines")
    return decoded[0]
