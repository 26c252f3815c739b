import codecs
import os

import pytest

from tacit_ls.errors import TacitError
from tacit_ls.workspace.files import read_file, write_file

WESTERN = "# Ça coûte 5 €\r\na = 1\r\n"


@pytest.mark.parametrize(
    ("text", "encoding", "mark"),
    [
        (WESTERN, "utf-8", b""),
        (WESTERN, "utf-8", codecs.BOM_UTF8),
        (WESTERN, "utf-16-le", codecs.BOM_UTF16_LE),
        (WESTERN, "utf-16-be", codecs.BOM_UTF16_BE),
        (WESTERN, "utf-16-le", b""),
        (WESTERN, "utf-32-le", codecs.BOM_UTF32_LE),
        (WESTERN, "cp1252", b""),
        ("# coding: koi8-r\n# да\na = 1\n", "koi8-r", b""),
        ("# 合計金額を計算して、結果を返します。割引は含みません。\na = 1\n", "shift_jis", b""),
        ("# 计算订单的总金额，然后返回结果。这里不包括折扣。\na = 1\n", "gbk", b""),
    ],
)
def test_a_file_is_written_back_in_the_form_it_had(write, text, encoding, mark):
    path = write("a.py", mark + text.encode(encoding))

    assert read_file(path)[0] == text
    write_file(path, text.replace("a = 1", "a = 2"))

    assert path.read_bytes() == mark + text.replace("a = 1", "a = 2").encode(encoding)


def test_a_character_that_the_encoding_lacks_changes_nothing(write):
    path = write("a.py", WESTERN.encode("cp1252"))

    with pytest.raises(TacitError, match="Save the file as UTF-8"):
        write_file(path, "中")
    assert read_file(path)[0] == WESTERN


def test_a_write_that_fails_half_way_leaves_the_old_file_and_no_litter(write, project, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    path = write("a.py", "old")
    monkeypatch.setattr(os, "fsync", full)

    with pytest.raises(TacitError, match="No space left"):
        write_file(path, "new")
    assert (path.read_text(), list(project.iterdir())) == ("old", [path])
