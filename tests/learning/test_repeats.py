"""Each case is a file in which the first two lines that differ were changed by hand."""

import pytest

from tacit_ls.learning.repeats.hand import hand_edits
from tacit_ls.learning.repeats.repeat import find_repeat
from tacit_ls.syntax.source import Source
from tacit_ls.text.document import Document, join_lines
from tacit_ls.text.edits import apply_line_edits

CASES = {
    "a.py: a call, but not its namesakes": """
        print(a) => log.info(a)
        print("b", 2) => log.info("b", 2)
        if a: print(f(c)) => if a: log.info(f(c))
        pprint(d); x.print(d)
        s = "print(e)"  # print(f)
    """,
    "a.py: a new argument": """
        get(url) => get(url, timeout=5)
        get(f"{a}/b", auth=x) => get(f"{a}/b", auth=x, timeout=5)
        r = get(other).json() => r = get(other, timeout=5).json()
        get(url, timeout=1)
        put(url)
    """,
    "a.py: another shape": """
        a = d.has_key(k) => a = k in d
        b = seen.has_key(x.id) => b = x.id in seen
        if cache.has_key("z"): => if "z" in cache:
            c = e.has_key(f) =>     c = f in e
    """,
    "a.py: a member": """
        a = user.name => a = user.title
        b = f(x.name, y.name) => b = f(x.title, y.title)
        name = z.name => name = z.title
        c = f"{z.name} name" => c = f"{z.title} name"
    """,
    "a.py: a value, only where it is the same one's": """
        f(retries=3) => f(retries=5)
        g(a, retries=3) => g(a, retries=5)
        h(retries=3, b=3) => h(retries=5, b=3)
        x = 3
        k(retries=3.5)
    """,
    "a.py: a word in comments": """
        # We recieve it. => # We receive it.
        # To recieve, wait. => # To receive, wait.
        a = 1  # recieve => a = 1  # receive
        recieve("recieve")
    """,
    "a.py: a variable, but not a label or a module": """
        a = x => a = size
        b = x + 1 => b = size + 1
        g(x=x, y={x: 1}) => g(x=size, y={size: 1})
        from x.y import z
    """,
    "a.js: a variable in an object and behind dots": """
        f(x); => f(size);
        g(x); => g(size);
        h({ x: 1 }, { x, y }, ...x, a.x); => h({ x: 1 }, { x: size, y }, ...size, a.x);
    """,
    "a.rs: a variable in a range and a format": """
        fn f() {
        a(n); => a(count);
        b(n); => b(count);
        println!("{n} n", 0..n); => println!("{count} n", 0..count);
        }
    """,
    "a.sh: a variable with and without its dollar": """
        dir=1 => folder=1
        cd $dir => cd $folder
        ls "$dir/dir" => ls "$folder/dir"
    """,
    "a.py: a method, from its definition and a call": """
        class A:
            def run(self): ... =>     def go(self): ...
            def a(self): self.run() =>     def a(self): self.go()
            def b(self, run): self.run(run) =>     def b(self, run): self.go(run)
    """,
    "a.c: a member behind an arrow": """
        int a(S *p) { return p->len; } => int a(S *p) { return p->size; }
        int b(S *p) { return p->len; } => int b(S *p) { return p->size; }
        int c(S *p, int len) { return p->len + len; } => int c(S *p, int len) { return p->size + len; }
    """,
    "a.go: one function of a package": """
        package a
        import "fmt"
        func a() { fmt.Println(1) } => func a() { log.Println(1) }
        func b() { fmt.Println(2) } => func b() { log.Println(2) }
        func c() { fmt.Println(fmt.Errorf("")) } => func c() { log.Println(fmt.Errorf("")) }
    """,
    "a.py: an annotation": """
        def a(x: str): ... => def a(x: Path): ...
        def b(y: str): ... => def b(y: Path): ...
        def c(z: str): return str(z) => def c(z: Path): return str(z)
    """,
    "a.js: an operator": """
        if (a == null) f(); => if (a === null) f();
        x = b.c == null; => x = b.c === null;
        while (d == null) {} => while (d === null) {}
        y = e === null;
    """,
    "a.ts: a keyword": """
        var a = 1; => let a = 1;
        var b; => let b;
        for (var i = 0; ; ) {} => for (let i = 0; ; ) {}
    """,
    "a.ts: a word put in front": """
        a = load(1); => a = await load(1);
        f(load(b)); => f(await load(b));
        c = load(d); => c = await load(d);
        e = await load(f);
    """,
    "a.go: arguments change places": """
        func f() {
        assert.Equal(t, got, 1) => assert.Equal(t, 1, got)
        assert.Equal(t, x.y, "b") => assert.Equal(t, "b", x.y)
        assert.Equal(t, n, 3) => assert.Equal(t, 3, n)
        }
    """,
    "a.yaml: a language with no grammar": """
        - image: old/a => - image: new/a
        - image: old/b => - image: new/b
        - image: old/c => - image: new/c
        - image: older
    """,
}


@pytest.mark.parametrize("case", CASES)
def test_a_change_made_twice_is_found_at_its_other_places(case):
    rows = [line[8:].split(" => ") for line in CASES[case].splitlines()[1:-1]]
    before, after = [row[0] for row in rows], [row[-1] for row in rows]
    by_hand = [at for at, row in enumerate(rows) if len(row) == 2][:2]
    lines = [after[at] if at in by_hand else line for at, line in enumerate(before)]
    source = Source(Document("", join_lines(lines)), case.partition(":")[0])

    one, other = hand_edits(Document("", join_lines(before)), source)

    assert one.gist == other.gist
    assert apply_line_edits(lines, find_repeat(one, other).edits_in(source)) == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a = 1\nb = 1", "a = 2\nb = 2"),
        ("a = True\nf(True)", "a = False\nf(False)"),
        ("a\nb", "f(a\nf(b"),
    ],
)
def test_what_no_name_pins_down_or_is_half_typed_is_not_repeated(before, after):
    assert (
        find_repeat(*hand_edits(Document("", before), Source(Document("", after), "a.py"))) is None
    )
