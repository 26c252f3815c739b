from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as some

from tacit_ls.privacy.mask import Mask, RestoringStream
from tacit_ls.text.buffers import Buffers
from tacit_ls.workspace.workspace import Workspace

# Put together here, so that no scanner takes this file for a leak.
RANDOM = "x7Kq2mZ9pL4vB8nR3tY6wD1fG5hJ0sAe"


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("use({})", "AKIA" + "IOSFODNN7EXAMPLE"),
        ("# was {}", "ghp_" + RANDOM),
        ('Client("{}")', "sk-proj-" + RANDOM),
        ('x = "{}"', "sk_live_" + RANDOM),
        ('x = "{}"', "xoxb-1234-" + RANDOM),
        ('x = "{}"', f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}"),
        ('PASSWORD = "{}"', "hunter"),
        ("db_password: str = '{}'", "p@ss w0rd!"),
        ('connect(passwd="{}")', "letmein"),
        ('{{"apiKey": "{}"}}', RANDOM),
        ("'client_secret' => '{}',", RANDOM),
        ('authToken := "{}"', RANDOM),
        ('const API_TOKEN: &str = "{}";', RANDOM),
        ('SECRET_KEY = (\n    "{}"\n)', "django-insecure-#x$1(z"),
        ('os.environ["API_KEY"] = "{}"', RANDOM),
        ('getenv("DB_PASSWORD", "{}")', "fallback123"),
        ('user.setPassword("{}");', "Summer2024"),
        ('#define WIFI_PASSWORD "{}"', "homenet99"),
        ('if password == "{}":', "opensesame"),
        ("aws_secret_access_key = {}", "wJalrXUtnFEMI/K7MDENG/" + "bPxRfiCYEXAMPLEKEY"),
        ("export DB_PASSWORD={}", "swordfish"),
        ("  password: {}\r\n", "s3cret-pw"),
        ('URL = "redis://:{}@cache:6379"', "p4ssw0rd"),
        ('"Server=db;Password={};User=sa"', "Passw0rd"),
        ('get("https://x.test/?a=1&api_key={}")', RANDOM),
        ('headers = {{"Authorization": "Bearer {}"}}', RANDOM),
        ('DB_PASS = "{}"', "correcthorse"),
        ('token = "{}"', "SEKRETabcdef"),
        ('STRIPE_KEY = "{}"', RANDOM),
        ('os.getenv("DB_PASSWORD", "{}")', "plainword"),
        ('conn.setPassword("{}")', "plainword"),
        ('get(url, auth=("admin", "{}"))', "plainword"),
        ("PGPASSWORD={} psql -h db", "plainword"),
        ("tool --password={}", "plainword"),
        ("echo ${{DB_PASSWORD:-{}}}", "plainword"),
        ("curl -s -u admin:{} x", "plainword"),
        ("mysql -u root -p{}", "plainword"),
        ("- name: DB_PASSWORD\n  value: {}", "plainword"),
        ('<add key="Password" value="{}"/>', "plainword"),
        ("<password>{}</password>", "mavenpass"),
        ("-----BEGIN RSA PRIVATE" + " KEY-----\n{}\n-----END RSA PRIVATE KEY-----", RANDOM * 2),
        ('"-----BEGIN PRIVATE' + ' KEY-----\\n{}\\n-----END PRIVATE KEY-----"', RANDOM * 2),
    ],
)
def test_a_secret_is_hidden_and_comes_back(template, secret):
    mask, text = Mask(), template.format(secret)

    hidden = mask.hide(text)

    assert hidden == template.format("__SECRET_1__")
    assert mask.restore(hidden) == text
    assert Mask().hide(hidden) == hidden


@pytest.mark.parametrize(
    "code",
    [
        'password = os.environ["DB_PASSWORD"]',
        "password = request.form.password",
        "password = new_password",
        "def f(user=None, password=None, port=1):",
        "login(password=password)",
        "    password: str",
        "    token: Token2",
        'password = input("Password: ")',
        'fields = ["password", "username"]',
        'password = "${DB_PASSWORD}"',
        'token_type = "identifier"',
        'TOKEN_URL = "https://example.test/oauth2/token"',
        'author = "Somebody1984"',
        'tokenizer = "bert-base-uncased-v2"',
        'commit = "9fceb02d0ae598e95dc970b74767f19372d61af8"',
        'name = "task-force-with-a-very-long-name"',
        "max_tokens = 10000000",
        'CACHE_KEY = "user_profile"',
        "connect(PASSWORD=read_it(x))",
    ],
)
def test_ordinary_code_is_left_readable(code):
    assert Mask().hide(code) == code


@pytest.mark.parametrize(
    "line", ["POSTGRES_PASSWORD: my_own_pw", "password = word", "db.password=a.b.c1"]
)
def test_in_configuration_a_bare_word_is_the_secret(line):
    assert Mask().hide(line, is_code=False).endswith("__SECRET_1__")


def test_a_placeholder_in_the_users_own_code_is_not_ours():
    mask, text = Mask(), f'a = "__SECRET_1__"\ntoken = "{RANDOM}"'

    assert mask.restore(mask.hide(text)) == text
    assert mask.strays(text + " __SECRET_7__ __SECRET_2") == {"__SECRET_7__", "__SECRET_2"}


@given(some.lists(some.integers(0, 40)))
def test_a_stream_is_restored_however_it_is_cut(cuts):
    mask, sent = Mask([RANDOM]), []
    text = mask.hide(f"__init__({RANDOM}, _{RANDOM})_")
    stream = RestoringStream(mask, sent.append)
    edges = [0, *sorted(cuts), len(text)]

    for start, end in pairwise(edges):
        stream.write(text[start:end])
    stream.flush()

    assert "".join(sent) == mask.restore(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_tacitignore_is_read_as_people_save_it(project, write, encoding):
    write(
        ".tacitignore",
        "Vault/\r\n  *.sql \r\n!public.sql\r\n# note\r\nconf\\prod.py\r\n[\r\n".encode(encoding),
    )
    write("sub/.tacitignore", "local.py\n!*.sql\n")
    workspace = Workspace(project, Buffers())
    private = ["vault/a.py", "sub/dump.sql", "conf/prod.py", "sub/local.py", ".env.local", "id_rsa"]
    public = ["a.py", "public.sql", "local.py", ".env.example", "keyboard.py"]

    assert [
        name for name in private + public if workspace.is_private((project / name).as_uri())
    ] == private


def test_secrets_in_a_large_file_are_followed_as_it_is_typed_in():
    filler, first, second = "x = 1\n" * 3000, 'password = "hunter22x"\n', 'pwd =\n  "swordfish9"\n'
    for parts in ([first, ""], [f"y = 2\n{first}", ""], [first, second], ["", second], ["", ""]):
        text = filler.join(["", *parts, ""])
        hidden = Mask().hide(text)

        assert "hunter22x" not in hidden
        assert "swordfish9" not in hidden
        assert hidden.count("__SECRET") == sum(map(bool, parts))
