import re
from pathlib import Path

from tacit_ls.tools.groups import GROUPS, built_in
from tacit_ls.tools.tool import signature

PAGE = Path(__file__).parents[2] / "docs/tools.md"


def test_each_tool_is_in_a_known_group_and_in_that_groups_row_of_the_manual():
    rows = re.findall(r"^\| `(\w+)` \| (.*?) \|", PAGE.read_text("utf-8"), re.MULTILINE)
    documented = {group: set(re.findall(r"`(.*?)`", cell)) for group, cell in rows}
    defined = {group: set() for group in GROUPS}

    for each in built_in():
        defined[each.group].add(re.sub(r": [^,)]*", "", signature(each.name, each.schema())))

    assert documented == defined
