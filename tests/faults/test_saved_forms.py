"""Each kind of file that users write or bring, in the forms in which they really save it."""

import codecs
import json
import unicodedata

import pytest

from tacit_ls.assistant.lessons.archive import import_lines
from tacit_ls.context.rules import project_rules, unusable_files
from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.learning.shared import read_shared
from tacit_ls.settings.server import load_server_settings
from tacit_ls.settings.sources import Source, load_settings
from tacit_ls.text.buffers import Buffers
from tacit_ls.text.encoding import decode
from tacit_ls.tools.extensions.setup import read_setup
from tacit_ls.training.data.own import own_rows
from tacit_ls.training.evaluation.rows import read_rows
from tacit_ls.training.evaluation.suites.humaneval import Row
from tacit_ls.workspace.workspace import Workspace

FORMS = {
    "Notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "Windows-1252": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "big-endian": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "old Mac, no last line end": lambda text: text.replace("\n", "\r").rstrip().encode(),
    "stray spaces": lambda text: ("\n " + text.replace("\n", " \t\n") + "\n").encode(),
}


@pytest.fixture(params=FORMS)
def saved(request):
    return FORMS[request.param]


@pytest.fixture
def own(home):
    def own(name, content):
        home.mkdir(exist_ok=True)
        (home / name).write_bytes(content.encode() if isinstance(content, str) else content)

    return own


@pytest.fixture
def is_private(project):
    return lambda name: Workspace(project, Buffers()).is_private((project / name).as_uri())


def nfd(text):
    return unicodedata.normalize("NFD", text)


@pytest.mark.parametrize(
    ("name", "encoding", "text"),
    [
        ("Coût d'été.PY", "utf-16", "# é\r\nb = 2\r\nc = 1 \r\n"),
        (nfd("é.py"), "cp1252", "# “5 €”\nb = 2\r\n\fc = 1"),
        ("a.py", "utf-8", nfd("# é\u2028\rb = 2\rc = 1\r\r")),
    ],
)
def test_an_edit_leaves_every_other_byte(tacit, model, write, name, encoding, text):
    file = write(name, text.encode(encoding))
    model.will_write('b = "à"')

    assert tacit("edit", f"{name}:2", "a letter", "--yes").returncode == 0
    assert file.read_bytes() == text.replace("b = 2", 'b = "à"').encode(encoding)


@pytest.mark.parametrize(
    ("start", "encoding"),
    [
        ("#!/bin/python\n# -*- coding: latin-1 -*-", "latin-1"),
        ('<?xml version="1.0" encoding="ISO-8859-1"?>', "ISO-8859-1"),
        ('<?xml version="1.0" encoding="utf-16le"?> ', "utf-8"),
        ('rows = open(name, encoding="cp1252")', "utf-8"),
    ],
)
def test_only_a_files_own_declaration_chooses_its_encoding(start, encoding):
    text, found = decode(start.encode())

    assert (text, found.name) == (start, encoding)


def test_history_is_read_in_each_files_own_encoding(saved, git, write, project):
    write("a.py", saved("a = 'é'\n"))
    git("add", "."), git("commit", "-m", "First")

    assert Workspace(project, Buffers()).repository.committed("a.py").strip() == "a = 'é'"


def test_settings(saved, own, write, project):
    own("config.toml", saved("Model-URL = ' gpu:8000 '\nMODEL = 'café'\nsandbox = 'Copy'\n"))
    own("server.toml", saved("# Réglages\nCache-Seconds = 7\n"))
    write(".tacit/config.toml", saved("# Réglages\nLearn = 'False'\n"))

    loaded = load_settings(Home.find(), project)

    read = loaded.settings
    assert (read.model_url, read.model, read.sandbox) == ("http://gpu:8000/v1", "café", "copy")
    assert (read.learn, loaded.warnings) == (False, ())
    assert load_server_settings(Home.find()).cache_seconds == 7


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (r'ca_bundle = "C:\Users\me\ca.pem"', "single quotes"),
        (r'ca_bundle = "C:\temp\bundle.pem"', "single quotes"),
        ("model = “qwen”", "straight quotes"),
        ("model\u00a0= 'qwen'", "its spaces"),
        ("learn = False", "small letters"),
        ("model = qwen", "in quotes"),
        ("timeout = 1,5", "like 1000 or 0.5"),
        ("model: qwen", 'name = "value"'),
        ("; mine", "with #"),
        ("model = 'a'\nmodel = 'b'", "only once"),
        (b"model = 'a'\n" + "learn = false\r\n".encode("utf-16-le"), "mixes encodings"),
        ("a = " + "[" * 5000, "nested too deeply"),
    ],
    ids=lambda each: repr(each)[:30],
)
def test_toml_that_cannot_be_read_says_why(own, content, cause):
    own("config.toml", content)

    with pytest.raises(TacitError, match=cause):
        load_settings(Home.find(), None)


@pytest.mark.parametrize(
    ("where", "written", "advice"),
    [
        ("config.toml", "modle = 'm'", "`model`"),
        ("config.toml", "base_url = 'gpu'", "`model_url`"),
        ("config.toml", "redis_url = 'r'", "server.toml"),
        ("config.toml", "[headers]\nX-Team = 'a'\nmodel_url = 'gpu'", "above the line [headers]"),
        ("config.toml.txt", "model = 'm'", "Rename it to config.toml"),
        ("variable", "TACIT_MODLE_URL", "TACIT_MODEL_URL?"),
        ("variable", "TACIT_URL", "TACIT_MODEL_URL?"),
        ("variable", "TACIT_APIKEY", "TACIT_API_KEY?"),
        ("variable", "TACIT_REDIS_URI", "TACIT_REDIS_URL?"),
        ("editor", "syntaxErors", "`syntax_errors`"),
    ],
)
def test_a_mistyped_setting_suggests_the_right_name(own, monkeypatch, where, written, advice):
    monkeypatch.setenv("TACIT_SERVICE_HOST", "set by Kubernetes")
    monkeypatch.setenv(written if where == "variable" else "TACIT_JWT_SECRET", "1")
    own(where, written)

    editors = Source("editor", {written: "warn"} if where == "editor" else {}, trusted=False)
    [warning] = load_settings(Home.find(), None, editors).warnings

    assert advice in warning


def test_a_variable_may_keep_its_quotes(monkeypatch):
    monkeypatch.setenv("TACIT_MODEL", '"qwen" ')

    assert load_settings(Home.find(), None).settings.model == "qwen"


def test_lessons_rules_and_extensions(saved, own, write, project):
    lessons = write("lessons.toml", saved("Format = '1'\n[[Lessons]]\nNote = ' Écris-le. '\n"))
    write("AGENTS.MD", saved("Écris-le.\n"))
    own("extensions.toml", saved("[mcp.docs]\ncommand = 'C:\\outils\\é.exe'\n"))

    assert [each.note for each in read_shared(lessons)] == ["Écris-le."]
    assert project_rules(Workspace(project, Buffers()), None) == "Écris-le."
    assert [each.command for each in read_setup(Home.find()).servers] == ["C:\\outils\\é.exe"]


def test_ignore_files(saved, write, project, is_private):
    write(".tacitignore", saved("données/\n*.sql\n"))
    write(".gitignore", saved("# Généré\nout/\n")), write("out/a.py", ""), write("a.py", "")

    assert [*map(is_private, ["données/a.py", "b.sql", "a.py"])] == [True, True, False]
    assert Workspace(project, Buffers()).files() == [".gitignore", ".tacitignore", "a.py"]


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("données.py", nfd("Données.py")),
        (nfd("données.py"), "données.py"),
        ("données.py".encode("cp850"), "données.py"),
        ("keys.py  # never show these", "keys.py"),
        ('"my keys.py"', "my keys.py"),
        ("a.sql, keys.py", "keys.py"),
        ("*.sql;keys.*", "keys.py"),
        ("*.{sql,csv}", "a.csv"),
        ("*.sql\n!é.sql".encode("cp1252"), "a.sql"),
        (r".\conf\\keys.py", "conf/keys.py"),
        ("conf\\", "conf/keys.py"),
        ("ROOT/conf/keys.py", "conf/keys.py"),
        ("pages/[id].tsx", "pages/[id].tsx"),
        ("a.sql\n\ufeffkeys.py", "keys.py"),
        ("*.sql\n!a.py, b.sql", "b.sql"),
    ],
)
def test_tacitignore_hides_what_was_meant(write, project, is_private, line, name):
    write(".tacitignore", line.replace("ROOT", str(project)) if isinstance(line, str) else line)

    assert (is_private(name), is_private("conf.py")) == (True, False)


@pytest.mark.parametrize("name", [".tacitignore.txt", ".TacitIgnore"])
def test_tacitignore_under_the_name_that_it_was_saved_with(write, is_private, name):
    write(name, "keys.py")

    assert is_private("keys.py")


@pytest.mark.parametrize(
    "content",
    [
        b"a.sql\n" + "keys.py\r\n".encode("utf-16-le"),
        "a.sql\r\n".encode("utf-16") + b"keys.py\n",
        None,
    ],
    ids=["appended by PowerShell", "appended to PowerShell's", "a link to nothing"],
)
def test_a_tacitignore_that_cannot_be_read_hides_everything(write, project, is_private, content):
    write(".tacitignore", content) if content else (project / ".tacitignore").symlink_to("gone")

    with pytest.raises(TacitError, match="no file in its folder is shown"):
        is_private("keys.py")
    assert ".tacitignore" in unusable_files(project)[0]


@pytest.mark.parametrize(
    "lay_out",
    [
        lambda row: json.dumps(row, ensure_ascii=False) + "\n",
        lambda row: json.dumps([row], ensure_ascii=False, indent=2),
        lambda row: json.dumps(row, indent=2),
    ],
    ids=["lines", "a list", "through jq"],
)
def test_imports_rows_and_sets(saved, lay_out, write, project, observations):
    id, time = "0b0e7a52-6f0e-4d0c-9a53-0c1f6f1f0a11", "2024-02-13T10:00:00Z"
    observation = {"format": 1, "id": id, "kind": "rejected", "time": time, "reason": "é"}
    task = {"task_id": "1", "prompt": "é", "entry_point": "f", "test": "", "completion": "à"}
    file = write("rows.jsonl", saved(lay_out(task)))

    assert import_lines(project, saved(lay_out(observation))) == (1, 0)
    assert observations()[0]["reason"] == "é"
    [row] = own_rows(file, "sft")
    assert [each["content"] for each in row.fields["messages"]] == ["é", "à"]
    assert [each.prompt for each in read_rows(file, Row, "HumanEval")] == ["é"]
