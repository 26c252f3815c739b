import json
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tacit_ls.errors import TacitError
from tacit_ls.tools import json_query
from tacit_ls.tools.data import calculate, format_json, now, query_json, read_csv
from tacit_ls.tools.json_text import formatted

PEOPLE = "name,city\nZoë,Köln\nAl,Oslo\n"


async def failure(tool, kit, **arguments):
    with pytest.raises(TacitError) as caught:
        await tool.run(kit, arguments)
    return caught.value


@pytest.mark.parametrize(
    "content",
    [
        PEOPLE,
        PEOPLE.replace(",", ";"),
        PEOPLE.replace(",", "\t"),
        PEOPLE.replace(",", "|"),
        PEOPLE.replace(",", ", "),
        PEOPLE.replace("\n", "\r\n"),
        PEOPLE.replace("\n", "\r"),
        PEOPLE.replace("\n", ",,\n,,,\n\n"),
        "sep=:\r\n" + PEOPLE.replace(",", ":"),
        PEOPLE.encode("utf-8-sig"),
        PEOPLE.encode("utf-16"),
        PEOPLE.encode("cp1252"),
    ],
)
async def test_a_table_reads_the_same_however_it_was_saved(kit, write, content):
    write("people.csv", content)

    shown = await read_csv.run(kit, {"path": "people.csv"})

    assert shown == f"people.csv: 2 rows, 2 columns.\n{PEOPLE.strip()}"


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        (
            "net, EUR;tax, EUR\n1,5;0,3\n2,5;0,5\n",
            ['"net, EUR","tax, EUR"', '"1,5","0,3"', '"2,5","0,5"'],
        ),
        ('id,tags\n1,"a;b;c"\n2,x|y\n', ["id,tags", "1,a;b;c", "2,x|y"]),
        ('id,note\n1,"two\nlines"\n', ["id,note", '1,"two', 'lines"']),
        ("name\nSmith, Jo\nDoe\nLee\n", ["name", '"Smith, Jo"', "Doe", "Lee"]),
        ("a,,A\n1,2,3\n", ["a,column_2,A_3", "1,2,3"]),
    ],
)
async def test_marks_inside_values_do_not_split_them(kit, write, content, lines):
    write("t.csv", content)

    assert (await read_csv.run(kit, {"path": "t.csv"})).splitlines()[1:] == lines


async def test_what_is_odd_about_a_table_is_said_and_no_cell_is_lost(kit, write):
    write("t.csv", 'Sales in May\n\na,b\n1,2\n3\n4,5,6\n"7,8\n')

    shown = await read_csv.run(kit, {"path": "t.csv"})

    assert "4 rows, 3 columns" in shown
    assert "'Sales in May'" in shown
    assert "quotes do not pair up" in shown
    assert "2 rows have more or fewer cells than the header, first row 2" in shown
    assert "a,b,column_3\n1,2\n3\n4,5,6\n" in shown


async def test_a_staged_table_is_read_in_pages_that_fit_and_skip_no_row(kit):
    kit.stage.write("t.csv", "n,word\n" + "".join(f"{n},item\n" for n in range(1, 101)))
    kit.room, seen, start = 200, [], 1

    while start:
        page = await read_csv.run(kit, {"path": "t.csv", "start": start, "rows": 1000})
        assert len(page) < 400
        seen += [line for line in page.splitlines() if line.endswith(",item")]
        start = page.partition("start=")[2].rstrip(".")

    assert seen == [f"{n},item" for n in range(1, 101)]


async def test_a_column_of_passwords_is_hidden_and_a_count_of_tokens_is_not(kit, write):
    write("t.csv", "user,Password,API Key,token_count\nal,hunter two,a81bX0c93kd7,1200\n")

    assert (await read_csv.run(kit, {"path": "t.csv"})).endswith("al,(secret),(secret),1200")


@pytest.mark.parametrize("tool", [read_csv, query_json, format_json])
async def test_private_and_outside_files_are_not_read(kit, write, project, tool):
    write("secrets.json", "{}")
    (project / "link.json").symlink_to(write("../outside.json", "{}"))

    assert (await failure(tool, kit, path="secrets.json")).code == "private_file"
    assert (await failure(tool, kit, path="link.json")).code == "outside_workspace"


@pytest.mark.parametrize(
    ("name", "content", "query", "found"),
    [
        (
            "a.json",
            '{"items": [{"n": "é", "p": 9}, {"n": "b", "p": 1}]}',
            "items[?p > `5`].n",
            '["é"]',
        ),
        ("a.json", '\ufeff{"a": {"b": 12345678901234567890}}', "$.a.b", "12345678901234567890"),
        ("a.jsonl", '{"n": 1}\r\n\r\n{"n": 2}\r\n', "sum([].n)", "3"),
        ("a.jsonl", '{"n": 1}\n', "[].n", "[1]"),
        ("a.log", '{"n": "a"}\n{"n": "b"}\n', "join('-', sort_by(@, &n)[].n)", '"a-b"'),
        ("tsconfig.json", '{// why\n"url": "http://a/*,]", /* x */}', ".url", '"http://a/*,]"'),
        ("a.json", '{"a": 1}', "b", 'null\nIt is an object with the keys ["a"]'),
    ],
)
async def test_json_is_queried(kit, write, name, content, query, found):
    write(name, content)

    assert await query_json.run(kit, {"path": name, "query": query}) == found


@pytest.mark.parametrize("other", ["", r', "run": "sh -c \"PASSWORD=s3cr3tpw\""'])
async def test_a_secret_stays_hidden_when_a_query_takes_it_from_its_name(kit, write, other):
    write("a.json", f'{{"db": {{"password": "tr0ub4dor&3", "port": 5432}}{other}}}')

    async def ask(query):
        return await query_json.run(kit, {"path": "a.json", "query": query})

    assert "tr0ub" not in await ask("db.password")
    assert "rod4bu" not in await ask("reverse(db.password)")
    assert await ask("db.port") == "5432"


async def test_bad_json_and_bad_queries_say_where(kit, write):
    write("bad.jsonl", '{"a": 1}\n{"a": }\n')
    write("deep.json", "[" * 500_000)  # Later Pythons go tens of thousands deep.
    write("a.json", json.dumps({"a": ["word"] * 5000}))

    assert "line 2, column 7" in (await failure(query_json, kit, path="bad.jsonl")).message
    assert "too deeply" in (await failure(query_json, kit, path="deep.json")).message
    for query in ("a[", "abs(a)", "a[::0]", "nothing(a)"):
        message = (await failure(query_json, kit, path="a.json", query=query)).message
        assert "Write JMESPath" in message
        assert len(message) < 300


async def test_a_query_that_grows_without_end_is_cut_or_stopped(kit, write, monkeypatch):
    monkeypatch.setattr(json_query, "_LARGEST", 1000)
    write("a.json", "[1]")
    doubling = "[@, @] | " * 60

    assert "There is more" in await query_json.run(kit, {"path": "a.json", "query": f"{doubling}@"})
    for query in (f"{doubling}to_string(@)", "[@, @][] | " * 60 + "@"):
        assert (await failure(query_json, kit, path="a.json", query=query)).code == "too_large"


async def test_formatting_is_staged_and_changes_only_white_space(kit, write):
    text = '{"z":1.10,"a":[1E400,-0,{ }],\r\n"z":"é \\u00e9 \\" ,{"}'
    path = write("a.json", text)

    assert await format_json.run(kit, {"path": "a.json"}) == "Formatted a.json."

    assert kit.stage.peek("a.json").split("\r\n") == [
        *("{", '  "z": 1.10,', '  "a": [', "    1E400,", "    -0,", "    {}", "  ],"),
        *('  "z": "é \\u00e9 \\" ,{"', "}", ""),
    ]
    assert path.read_bytes() == text.encode()
    assert "already" in await format_json.run(kit, {"path": "a.json"})


@given(
    st.recursive(
        st.none() | st.integers() | st.text('a "\\\n,:[]{}é\u2028'),
        lambda inner: st.lists(inner) | st.dictionaries(st.text('k"{', max_size=2), inner),
        max_leaves=8,
    )
)
def test_the_layout_is_the_usual_one(value):
    usual = json.dumps(value, indent=4, ensure_ascii=False)

    assert formatted("a.json", json.dumps(value, ensure_ascii=False), 4) == f"{usual}\n"


@pytest.mark.parametrize(
    ("name", "text"), [("a.json", '{"a": 1} // why'), ("a.jsonl", '{"a":1}\n')]
)
async def test_what_formatting_would_damage_is_left_alone(kit, write, name, text):
    write(name, text)

    assert (await failure(format_json, kit, path=name)).code == "bad_json"
    assert not kit.stage.changes


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("0.1 + 0.2", "0.3"),
        (" 2 * 3^2 − 7 // 2", "15"),
        ("2**64", "18446744073709551616"),
        ("round(math.sqrt(2) * cos(pi), 3)", "-1.414"),
        ("mean([1, 2, 6]) + max(1, 2) + factorial(5)", "125"),
    ],
)
async def test_arithmetic_is_worked_out(kit, expression, result):
    assert await calculate.run(kit, {"expression": expression}) == result


@pytest.mark.parametrize(
    ("expression", "reason"),
    [
        ("1 / 0", "divides by zero"),
        ("9**9**9", "too large"),
        ("factorial(10**9)", "too large"),
        ("round(1, -10**9)", "too large"),
        ("1e308 * 10", "too large"),
        ("-" * 1990 + "1", "too large"),
        ("(-8) ** 0.5", "not a real number"),
        ("1,000 + 1", "not arithmetic"),
        ("'a' * 9", "not arithmetic"),
        ("__import__('math').pi", "not arithmetic"),
        ("2 +", "not an expression"),
    ],
    ids=lambda text: text[:20],
)
async def test_anything_else_is_refused_with_its_reason(kit, expression, reason):
    assert reason in (await failure(calculate, kit, expression=expression)).message


async def test_the_time_is_told_with_its_zone(kit):
    here, tokyo = [
        datetime.fromisoformat((await now.run(kit, each)).split()[0])
        for each in ({}, {"timezone": "Asia/Tokyo"})
    ]

    assert abs(here - datetime.now(UTC)) < timedelta(minutes=1)
    assert tokyo.utcoffset() == timedelta(hours=9)
    assert "No time zone" in (await failure(now, kit, timezone="../Mars")).message
