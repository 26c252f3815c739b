import asyncio

from tacit_ls.assistant.assistant import Assistant
from tacit_ls.assistant.audience import Audience
from tacit_ls.assistant.requests import Place
from tacit_ls.context.index.index import Index
from tacit_ls.listener import Listener
from tacit_ls.review import observer
from tacit_ls.text.buffers import Buffers
from tacit_ls.text.document import Document
from tacit_ls.text.edits import Edit
from tacit_ls.workspace.workspace import Workspace


async def test_a_correction_is_recorded_after_a_quiet_while_without_a_save(
    project, observations, monkeypatch
):
    monkeypatch.setattr(observer, "QUIET_SECONDS", 0)
    uri, buffers = (project / "a.py").as_uri(), Buffers()

    class Editor:
        async def apply(self, changes):
            for edit in changes[0].edits:
                buffers.change(uri, 2, edit)

    assistant = Assistant(
        Index(Workspace(project, buffers), project.parent / "index"), Editor(), "test", Audience()
    )
    buffers.open(Document(uri, "", 1))
    outcome = await assistant.edits.apply(Place(buffers.get(uri)), "print(1)", Listener())
    await assistant.reviewing.accept(outcome.suggestion.id)
    buffers.change(uri, 3, Edit(0, len("print"), "log"))

    async with asyncio.timeout(30):
        while (await asyncio.to_thread(observations))[-1]["kind"] != "corrected":
            pass
    assert observations()[-1]["final_text"] == "log(1)\n"
    await assistant.close()
