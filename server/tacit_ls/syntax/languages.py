"""One row per language. Node names are those of each language's tree-sitter grammar."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Language:
    name: str
    grammar: str
    """The wheel's module, and after a colon its function if that is not `language`."""
    extensions: str
    aliases: str = ""
    """What editors, code fences and `#!` lines call it, besides its name and extensions."""
    functions: str = ""
    containers: str = ""
    """Definitions that hold others: classes, modules, `impl` blocks."""
    types: str = ""
    """Definitions that are replaced whole, never merged member by member."""
    imports: str = ""
    import_calls: str = ""
    """A pattern for imports that the grammar sees as ordinary statements."""
    link_starts: str = ""
    """How the index knows such an import or export, where `import_calls` would miss some."""
    headers: str = ""
    """What must stay above the imports."""
    comment: str = "//"
    quotes: str = "\" '"
    """What opens a string, longest first."""
    literals: str = ""
    """A pattern for other literals in which a bracket or a quote is none."""
    prelude: str = ""
    """What a fragment needs in front of it to parse."""
    member_shell: tuple[str, str] | None = None
    """The lines around a fragment that parses only inside a class."""
    body_shell: tuple[str, str] | None = None
    """The lines around one that parses only inside a function."""
    bare_values: bool = False
    """Whether a string may stand without quotes."""
    bare_conditions: bool = False
    """Whether `if` and `while` need no parentheses."""
    interpolation: str = ""
    """What it calls strings with code in them, if it has a word of its own."""
    conventions: str = ""
    """The topics of `learning/conventions.py` in which it leaves a choice that not all do."""
    needs_imports: bool = False
    """Whether a name from another file is out of reach unless it is imported."""
    has_packages: bool = False
    """Whether a file says which package it is in, and imports name packages and not files."""
    implicit_this: bool = False
    """Whether a method reaches its object's members by their bare names."""
    methods_apart: bool = False
    """Whether a type's methods may be in other files than the type."""
    types_first: bool = False
    """Whether a type stands in front of the name that it declares."""
    overloads: bool = False
    optional_types: bool = False
    doc_style: str = "a doc comment"
    kin: str = ""
    """Shared by languages whose files import each other."""
    dialect_of: str = ""
    """The language whose lessons it shares."""
    test_file: str = "{}_test"
    """Its usual name around the source's own, and its folder unless it lies beside the source."""
    test_frameworks: Mapping[str, str] = field(default_factory=dict, compare=False)
    """Each with its sign in a test or a manifest. The last is the default."""

    @property
    def family(self) -> str:
        return self.kin or self.name

    def is_called(self, name: str) -> bool:
        return name.lower() in f"{self.name} {self.extensions} {self.aliases}".split()


_CLASS = ("class _ {", "}")
_JS_FUNCTIONS = (
    "function_declaration generator_function_declaration method_definition "
    "arrow_function function_expression"
)
_REQUIRE = r"(?:const|let|var)\s[^=;()]+=\s*require\([^()]+\)[\w.]*;?$"
_JS_LINKS = r"export (?:type )?[{*]|export default|module\.exports|.{0,200}?require"
_REGEX = r"(?:(?<=[(,=:!&|?])|(?<=[(,=:&|?] ))/(?![/*>])(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\[\\\n])+/"
_WITH_BACKTICKS = "\" ' `"
_WITH_TRIPLES = '""" " \''
_JS_TESTS = {"Vitest": "vitest", "Jest": "jest", "Mocha": "mocha|chai", "node:test": "node:test"}
_JVM_TESTS = {
    "Kotest": "kotest",
    "TestNG": "testng",
    "JUnit 4": r"org\.junit\.Test|junit:junit",
    "JUnit 5": "jupiter",
}
_C_TESTS = {
    "GoogleTest": "gtest",
    "Catch2": "(?i)catch2",
    "doctest": "doctest",
    "assert.h": "assert",
}


def _typescript(name: str, extensions: str, aliases: str, dialect_of: str = "") -> Language:
    return Language(
        name,
        f"tree_sitter_typescript:language_{name}",
        extensions,
        aliases,
        functions=_JS_FUNCTIONS,
        containers="class_declaration abstract_class_declaration internal_module",
        types="interface_declaration type_alias_declaration enum_declaration",
        imports="import_statement",
        import_calls=_REQUIRE,
        headers="hash_bang_line",
        member_shell=_CLASS,
        link_starts=_JS_LINKS,
        interpolation="template literals",
        conventions="quotes interpolation types",
        needs_imports=True,
        optional_types=True,
        dialect_of=dialect_of,
        doc_style="a TSDoc comment",
        kin="javascript",
        quotes=_WITH_BACKTICKS,
        literals=_REGEX,
        test_file="{}.test",
        test_frameworks=_JS_TESTS,
    )


PYTHON = Language(
    "python",
    "tree_sitter_python",
    "py pyi pyw",
    "python2 python3",
    functions="function_definition",
    containers="class_definition",
    imports="import_statement import_from_statement future_import_statement",
    comment="#",
    bare_conditions=True,
    interpolation="f-strings",
    conventions="quotes interpolation types docstrings",
    needs_imports=True,
    optional_types=True,
    doc_style="a docstring",
    quotes=f"''' {_WITH_TRIPLES}",
    test_file="tests/test_{}",
    test_frameworks={"unittest": r"TestCase\)", "pytest": "pytest|def test"},
)

LANGUAGES = (
    PYTHON,
    Language(
        "javascript",
        "tree_sitter_javascript",
        "js jsx mjs cjs",
        "javascriptreact node",
        functions=_JS_FUNCTIONS,
        containers="class_declaration",
        imports="import_statement",
        import_calls=_REQUIRE,
        headers="hash_bang_line",
        member_shell=_CLASS,
        link_starts=_JS_LINKS,
        interpolation="template literals",
        conventions="quotes interpolation",
        needs_imports=True,
        doc_style="a JSDoc comment",
        quotes=_WITH_BACKTICKS,
        literals=_REGEX,
        test_file="{}.test",
        test_frameworks=_JS_TESTS,
    ),
    _typescript("typescript", "ts mts cts", "deno"),
    _typescript("tsx", "tsx", "typescriptreact", dialect_of="typescript"),
    Language(
        "go",
        "tree_sitter_go",
        "go",
        "golang",
        functions="function_declaration method_declaration",
        types="type_spec",
        imports="import_declaration",
        headers="package_clause",
        body_shell=("func _() {", "}"),
        bare_conditions=True,
        needs_imports=True,
        methods_apart=True,
        quotes=_WITH_BACKTICKS,
        test_frameworks={"testify": "testify", "the testing package": '"testing"'},
    ),
    Language(
        "rust",
        "tree_sitter_rust",
        "rs",
        functions="function_item macro_definition",
        containers="impl_item trait_item mod_item",
        types="struct_item enum_item union_item type_item",
        imports="use_declaration extern_crate_declaration",
        headers="inner_attribute_item",
        body_shell=("fn _f() {", "}"),
        bare_conditions=True,
        needs_imports=True,
        methods_apart=True,
        doc_style="a /// doc comment",
        quotes='"',
        # A quote that starts no character starts a lifetime.
        literals=r"'(?:\\.|[^\\\n])'",
        test_frameworks={"#[test] functions": r"#\[test\]"},
    ),
    Language(
        "java",
        "tree_sitter_java",
        "java",
        functions="method_declaration constructor_declaration",
        containers="class_declaration interface_declaration record_declaration",
        types="enum_declaration annotation_type_declaration",
        imports="import_declaration",
        headers="package_declaration",
        body_shell=("class _C { void _f() {", "}}"),
        member_shell=_CLASS,
        overloads=True,
        needs_imports=True,
        has_packages=True,
        implicit_this=True,
        types_first=True,
        doc_style="a Javadoc comment",
        quotes=_WITH_TRIPLES,
        kin="jvm",
        test_file="{}Test",
        test_frameworks=_JVM_TESTS,
    ),
    Language(
        "kotlin",
        "tree_sitter_kotlin",
        "kt kts",
        functions="function_declaration",
        containers="class_declaration object_declaration companion_object",
        imports="import",
        headers="package_header file_annotation shebang",
        body_shell=("fun _f() {", "}"),
        member_shell=_CLASS,
        overloads=True,
        conventions="interpolation",
        needs_imports=True,
        has_packages=True,
        implicit_this=True,
        doc_style="a KDoc comment",
        quotes=_WITH_TRIPLES,
        kin="jvm",
        test_file="{}Test",
        test_frameworks=_JVM_TESTS | {"kotlin.test": r"kotlin\.test"},
    ),
    Language(
        "c",
        "tree_sitter_c",
        "c",
        functions="function_definition",
        types="struct_specifier union_specifier enum_specifier type_definition",
        imports="preproc_include",
        headers="preproc_call",
        body_shell=("void _f() {", "}"),
        implicit_this=True,
        methods_apart=True,
        types_first=True,
        test_file="tests/{}_test",
        test_frameworks=_C_TESTS,
    ),
    # A `.h` file may be either, and the C++ grammar reads nearly all of C.
    Language(
        "cpp",
        "tree_sitter_cpp",
        "cpp cc cxx hpp hh hxx h",
        "c++",
        functions="function_definition",
        containers="class_specifier struct_specifier namespace_definition",
        types="union_specifier enum_specifier type_definition",
        imports="preproc_include",
        headers="preproc_call",
        body_shell=("void _f() {", "}"),
        member_shell=("class _ {", "};"),
        overloads=True,
        implicit_this=True,
        methods_apart=True,
        types_first=True,
        kin="c",
        test_file="tests/{}_test",
        test_frameworks=_C_TESTS,
    ),
    Language(
        "csharp",
        "tree_sitter_c_sharp",
        "cs csx",
        "c# c_sharp",
        functions="method_declaration constructor_declaration local_function_statement",
        containers=(
            "class_declaration struct_declaration interface_declaration record_declaration "
            "namespace_declaration"
        ),
        types="enum_declaration property_declaration",
        imports="using_directive",
        headers="file_scoped_namespace_declaration",
        body_shell=("class _C { void _f() {", "}}"),
        member_shell=_CLASS,
        overloads=True,
        conventions="interpolation",
        has_packages=True,
        implicit_this=True,
        methods_apart=True,
        types_first=True,
        doc_style="an XML documentation comment",
        quotes=_WITH_TRIPLES,
        test_file="tests/{}Tests",
        test_frameworks={"NUnit": "(?i)nunit", "MSTest": "MSTest|TestTools", "xUnit": "(?i)xunit"},
    ),
    Language(
        "ruby",
        "tree_sitter_ruby",
        "rb rake gemspec",
        functions="method singleton_method",
        containers="class module",
        import_calls=r"require(?:_relative)?[ (]+['\"].*$",
        link_starts=r"require\w*[ (]",
        comment="#",
        bare_conditions=True,
        conventions="quotes interpolation",
        implicit_this=True,
        methods_apart=True,
        literals=_REGEX,
        test_file="test/{}_test",
        test_frameworks={"RSpec": "(?i)rspec|spec_helper", "Minitest": "(?i)minitest"},
    ),
    Language(
        "php",
        "tree_sitter_php:language_php",
        "php",
        functions="function_definition method_declaration",
        containers="class_declaration interface_declaration trait_declaration",
        types="enum_declaration",
        imports="namespace_use_declaration",
        import_calls=r"(?:require|include)(?:_once)?\b.*;$",
        link_starts=r"(?:require|include)\w*[ (]",
        headers="php_tag namespace_definition declare_statement",
        prelude="<?php",
        member_shell=_CLASS,
        conventions="quotes interpolation types",
        has_packages=True,
        types_first=True,
        optional_types=True,
        doc_style="a PHPDoc comment",
        test_file="tests/{}Test",
        test_frameworks={"Pest": "pestphp", "PHPUnit": "(?i)phpunit"},
    ),
    Language(
        "bash",
        "tree_sitter_bash",
        "sh bash",
        "shell shellscript",
        functions="function_definition",
        import_calls=r"(?:source|\.) \S+$",
        link_starts=r"(?:source|\.) ",
        comment="#",
        bare_values=True,
        test_file="tests/test_{}",
        test_frameworks={"shUnit2": "shunit", "plain shell functions": "test"},
    ),
)

EXTENSIONS = {each: language for language in LANGUAGES for each in language.extensions.split()}
DIALECTS = {language.name: language.dialect_of for language in LANGUAGES if language.dialect_of}


def is_code(language: Language | None) -> bool:
    """False where a value may stand without quotes, as in configuration and shell scripts."""
    return language is not None and not language.bare_values


def language_called(name: str) -> Language | None:
    return next((language for language in LANGUAGES if language.is_called(name)), None)


def language_of(name: str, language_id: str = "", first_line: str = "") -> Language | None:
    """By the file's extension, or else the editor's word, or else a `#!` line."""
    stem, _, extension = name.rpartition("/")[2].rpartition(".")
    if stem and extension.lower() in EXTENSIONS:
        return EXTENSIONS[extension.lower()]
    interpreter = re.match(r"#!\S*?/(?:env (?:-\S+ )?)?([a-z]+)[\d.]*(?:\s|$)", first_line)
    return language_called(language_id) or language_called(interpreter[1] if interpreter else "")
