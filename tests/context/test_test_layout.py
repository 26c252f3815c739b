import pytest

from tacit_ls.context import test_layout
from tacit_ls.context.test_plan import plan_tests
from tacit_ls.text.buffers import Buffers
from tacit_ls.workspace.workspace import Workspace


@pytest.mark.parametrize(
    ("source", "files", "expected"),
    [
        ("shop/cart.py", "", "tests/test_cart.py"),
        ("shop/cart.py", "tests/unit/test_cart.py tests/test_user.py", "tests/unit/test_cart.py"),
        ("shop/cart.py", "shop/user.py shop/user_test.py", "shop/cart_test.py"),
        (
            "src/shop/db/cart.py",
            "src/shop/web/user.py tests/web/test_user.py",
            "tests/db/test_cart.py",
        ),
        ("a/utils.py", "b/utils.py b/tests/test_utils.py", "a/tests/test_utils.py"),
        ("pkg/a/utils.py", "pkg/b/utils.py tests/b/test_utils.py", "tests/a/test_utils.py"),
        ("app/models.py", "app/tests.py", "app/tests.py"),
        ("src/cart.ts", "", "src/cart.test.ts"),
        ("src/ui/Cart.tsx", "src/user.ts src/user.spec.ts", "src/ui/Cart.spec.tsx"),
        (
            "src/ui/cart.js",
            "src/db/user.js src/db/__tests__/user.test.js",
            "src/ui/__tests__/cart.test.js",
        ),
        ("lib/cart.js", "lib/user.js test/user.test.js", "test/cart.test.js"),
        ("lib/cart.js", "lib/user.js test/user.js", "test/cart.js"),
        ("shop/cart.go", "other/user_test.go", "shop/cart_test.go"),
        ("src/cart.rs", "", "src/cart.rs"),
        ("src/cart.rs", "tests/cart.rs", "tests/cart.rs"),
        ("app/src/main/java/shop/Cart.java", "", "app/src/test/java/shop/CartTest.java"),
        (
            "src/main/kotlin/a/Cart.kt",
            "src/main/kotlin/b/User.kt src/test/kotlin/b/UserSpec.kt",
            "src/test/kotlin/a/CartSpec.kt",
        ),
        ("Shop/Cart.cs", "Shop/User.cs Shop.Tests/UserTests.cs", "Shop.Tests/CartTests.cs"),
        ("lib/cart.rb", ".rspec", "spec/cart_spec.rb"),
        ("src/Cart.php", "", "tests/CartTest.php"),
        ("tests/test_cart.py", "", "tests/test_cart.py"),
    ],
)
def test_tests_go_where_the_project_keeps_them(source, files, expected):
    assert test_layout.test_file_for(source, files.split()) == expected


def test_the_framework_is_that_of_the_files_own_package(project, write, git):
    write("web/package.json", '{"devDependencies": {"jest": "1"}}')
    write("web-admin/package.json", '{"devDependencies": {"vitest": "1"}}')
    write("webapp/package.json", '{"devDependencies": {"mocha": "1"}}')
    workspace = Workspace(project, Buffers())

    def framework(name):
        return plan_tests(workspace, workspace.for_context(write(name, "let a;\n")), []).framework

    assert [framework(f"{each}/a.js") for each in ("web", "web-admin", "webapp")] == [
        "Jest",
        "Vitest",
        "Mocha",
    ]
