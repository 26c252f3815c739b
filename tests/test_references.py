from docs.generate import pages


def test_the_references_of_settings_and_commands_are_as_the_source_has_them():
    for page, text in pages().items():
        assert page.read_text(encoding="utf-8") == text, f"Run `make docs`: {page.name} is stale."
