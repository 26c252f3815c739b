"""A reply's imports join the file's own."""

import pytest

from tests.support.reading import edited, fence

IMPORTS = [
    (
        "a.ts",
        'import { A } from "m";\n\n$0new A();\n$0',
        'import type { A, B } from "m";\nnew A() as B;',
        'import { A } from "m";\nimport type { B } from "m";\n\nnew A() as B;\n',
    ),
    (
        "a.js",
        'import a from "m";\n\n$0a();\n$0',
        'import { a, b } from "m";\na(b);',
        'import a from "m";\nimport { b } from "m";\n\na(b);\n',
    ),
    (
        "a.js",
        'import { a, b } from "m";\n\n$0a();\n$0',
        'import M, { a } from "m";\na(M);',
        'import { a, b } from "m";\nimport M from "m";\n\na(M);\n',
    ),
    (
        "a.js",
        'import M from "m";\n\n$0M();\n$0',
        'import M, { a } from "m";\nM(a);',
        'import M, { a } from "m";\n\nM(a);\n',
    ),
    (
        "a.js",
        'import { a } from "x";\n\n$0a();\n$0',
        'import { a } from "y";\na(1);',
        'import { a } from "x";\n\na(1);\n',
    ),
    (
        "a.py",
        "from a import B\n\n\n$0def f():\n    pass\n$0",
        "from me import f\nfrom typing import Any, B, List\n\ndef f(b: B) -> Any:\n    pass",
        "from a import B\nfrom typing import Any\n\n\ndef f(b: B) -> Any:\n    pass\n",
    ),
    (
        "a.py",
        "import os\n\n\n$0x = 1\n$0",
        "import re\nx = re.I",
        "import os\nimport re\n\n\nx = re.I\n",
    ),
    (
        "a.py",
        '"""Doc."""\n\nA = 1\n$0x = 1\n$0',
        "import re\n\nx = re.I",
        '"""Doc."""\n\nimport re\n\nA = 1\nx = re.I\n',
    ),
    (
        "a.py",
        "from a import b\n\n$0x = b\n$0",
        "from a import b, c\nx = b + c",
        "from a import b, c\n\nx = b + c\n",
    ),
    (
        "a.py",
        "from a import b, c\n\n$0x = 1\n$0",
        "from a import c\nx = c",
        "from a import b, c\n\nx = c\n",
    ),
    (
        "a.py",
        "class A:\n$0    def f(self):\n        pass\n$0",
        "import re\n\ndef f(self):\n    return re.I",
        "import re\n\n\nclass A:\n    def f(self):\n        return re.I\n",
    ),
    (
        "a.py",
        "import os\n\n\n$0x = 1\n$0",
        "<<<<<<< SEARCH\nimport os\n=======\nimport os\nimport re\n>>>>>>> REPLACE\n"
        "<<<<<<< SEARCH\nx = 1\n=======\nx = re.I\n>>>>>>> REPLACE",
        "import os\nimport re\n\n\nx = re.I\n",
    ),
    (
        "a.ts",
        'import { a, b } from "m";\n\n$0a();\n$0',
        'import { a, c } from "m";\na(c);',
        'import { a, b } from "m";\nimport { c } from "m";\n\na(c);\n',
    ),
    (
        "a.go",
        'package a\n\nimport (\n\t"fmt"\n)\n\n$0func F() {}\n$0',
        'package a\n\nimport (\n    "fmt"\n    "os"\n)\n\nfunc F() {\n    fmt.Print(os.Args)\n}',
        'package a\n\nimport (\n\t"fmt"\n\t"os"\n)\n\nfunc F() {\n\tfmt.Print(os.Args)\n}\n',
    ),
    (
        "a.go",
        "package a\n\n$0func F() {}\n$0",
        'import "os"\n\nfunc F() { os.Exit(1) }',
        'package a\n\nimport "os"\n\nfunc F() { os.Exit(1) }\n',
    ),
    (
        "A.java",
        "package a;\n\nclass A {\n$0    void f() {}\n$0}\n",
        "import java.util.List;\n\nvoid f(List<A> all) {}",
        "package a;\n\nimport java.util.List;\n\nclass A {\n    void f(List<A> all) {}\n}\n",
    ),
    (
        "a.rs",
        "use a::b;\n\n$0fn f() {}\n$0",
        "use a::c;\n\nfn f() { c() }",
        "use a::b;\nuse a::c;\n\nfn f() { c() }\n",
    ),
    (
        "a.c",
        "#include <stdio.h>\n\n$0void f(void) {}\n$0",
        "#include <stdio.h>\n#include <stdlib.h>\n\nvoid f(void) { abort(); }",
        "#include <stdio.h>\n#include <stdlib.h>\n\nvoid f(void) { abort(); }\n",
    ),
    (
        "a.php",
        "<?php\n\n$0function f() {}\n$0",
        "<?php\nuse A\\B;\n\nfunction f() { new B(); }",
        "<?php\n\nuse A\\B;\n\nfunction f() { new B(); }\n",
    ),
]


@pytest.mark.parametrize(("name", "marked", "reply", "expected"), IMPORTS)
def test_imports_join_the_files_own(name, marked, reply, expected):
    assert edited(name, marked, fence(reply)) == expected


@pytest.mark.parametrize(
    ("name", "present", "wanted", "used"),
    [
        ("a.py", "from datetime import datetime", "from datetime import timedelta", "timedelta"),
        ("a.py", "from datetime import timedelta", "from datetime import datetime", "datetime"),
        ("a.py", "from glob import iglob", "from glob import glob, escape", "glob(escape)"),
        ("a.py", "from a import b", "from a import b as c", "c"),
        ("a.py", "from a import b as c", "from a import b", "b"),
        ("a.py", "from a import *", "from a import b", "b"),
        ("a.py", "from a import b  # for the parser", "from c import parser", "parser"),
        ("a.js", 'import express from "express";', 'import { Router } from "express";', "Router"),
        ("a.js", 'import { join } from "path";', 'import path from "path";', "path"),
        ("a.js", 'const fs = require("fs");', 'const { open } = require("fs");', "open"),
        ("a.js", 'import "./theme.css";', 'import theme from "./colours";', "theme"),
        ("a.rs", "use anyhow::anyhow;", "use anyhow::{bail, Result};", "bail"),
    ],
)
def test_an_import_is_neither_lost_nor_left_out_for_one_with_the_same_words(
    name, present, wanted, used
):
    line = {"a.py": "x = {}", "a.js": "x = {};", "a.rs": "const X: u8 = {};"}[name]
    old, new = line.format(1), line.format(used)

    result = edited(name, f"{present}\n\n$0{old}\n$0", fence(f"{wanted}\n{new}"))

    assert result == f"{present}\n{wanted}\n\n{new}\n"
