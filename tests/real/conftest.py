import pytest

CODE = "def average(numbers):\n    return sum(numbers) / len(numbers)\n"


@pytest.fixture
def edit_for_real():
    async def edit_for_real(editor):
        """What comes out is the model's business. That it is a sound edit is ours."""
        editor.open("stats.py", f"LIMIT = 9\n\n\n$0{CODE}$0")
        await editor.accept(await editor.edit("Rename the parameter numbers to values.", token="t"))

        assert editor.text.startswith("LIMIT = 9\n\n\ndef ")
        assert "values" in editor.text
        compile(editor.text, "stats.py", "exec")
        assert len(editor.sent("tacit/delta")) > 1

    return edit_for_real
