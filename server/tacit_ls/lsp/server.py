"""Building the server and running it on stdio."""

import asyncio
import logging
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, BinaryIO

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.io_ import StdoutWriter
from pygls.protocol import default_converter
from pygls.server import JsonRPCServer

from tacit_ls.heap import share_one_heap
from tacit_ls.home import Home
from tacit_ls.logs import log, log_failure, start_logging
from tacit_ls.lsp import documents, lifecycle
from tacit_ls.lsp.incoming import Unread, read_message
from tacit_ls.lsp.protocol import Protocol
from tacit_ls.lsp.session import Session

# After `:wq`, the save may still be in the pipe when the editor is gone.
_LAST_WORDS_SECONDS = 0.1
_WITH_TEXT = (types.TEXT_DOCUMENT_DID_OPEN, types.TEXT_DOCUMENT_DID_CHANGE)


class _Output(StdoutWriter):
    def write(self, data: bytes) -> None:
        """That nobody listens any more must not keep their last save from being recorded."""
        with suppress(OSError):  # On Windows a broken pipe is EINVAL.
            super().write(data)


async def _code_action(session: Session, params: types.CodeActionParams) -> object:
    workspaces = await session.workspaces()
    from tacit_ls.lsp.actions import code_actions

    return await code_actions(workspaces, params)


async def _code_lens(session: Session, params: types.CodeLensParams) -> object:
    workspaces = await session.workspaces()
    from tacit_ls.lsp.actions import code_lenses

    return await code_lenses(workspaces, params)


async def _inline_completion(session: Session, params: types.InlineCompletionParams) -> object:
    snapshot = session.buffers.get(params.text_document.uri)
    workspaces = await session.workspaces()
    from tacit_ls.lsp.completions import inline_completions

    return await inline_completions(workspaces, snapshot, params)


async def _execute_command(session: Session, params: types.ExecuteCommandParams) -> object:
    buffers = session.buffers.as_of_now()
    workspaces = await session.workspaces()
    from tacit_ls.lsp.commands import execute

    return await execute(workspaces, buffers, params)


_HANDLERS: dict[str, Callable[[Session, Any], object]] = {
    types.INITIALIZE: lifecycle.initialize,
    types.INITIALIZED: lifecycle.initialized,
    types.SHUTDOWN: lifecycle.shutdown,
    types.EXIT: lifecycle.exit,
    types.WORKSPACE_DID_CHANGE_CONFIGURATION: lifecycle.did_change_configuration,
    types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: lifecycle.did_change_folders,
    types.WORKSPACE_DID_CHANGE_WATCHED_FILES: documents.did_change_files,
    types.WINDOW_WORK_DONE_PROGRESS_CANCEL: lifecycle.cancel_progress,
    types.TEXT_DOCUMENT_DID_OPEN: documents.did_open,
    types.TEXT_DOCUMENT_DID_CHANGE: documents.did_change,
    types.TEXT_DOCUMENT_DID_SAVE: documents.did_save,
    types.TEXT_DOCUMENT_DID_CLOSE: documents.did_close,
    types.TEXT_DOCUMENT_CODE_ACTION: _code_action,
    types.TEXT_DOCUMENT_CODE_LENS: _code_lens,
    types.TEXT_DOCUMENT_INLINE_COMPLETION: _inline_completion,
    types.WORKSPACE_EXECUTE_COMMAND: _execute_command,
}


def build_session() -> Session:
    protocol = JsonRPCServer(Protocol, default_converter).protocol
    assert isinstance(protocol, Protocol)
    session = Session(protocol)
    protocol.fm.features.update({name: partial(each, session) for name, each in _HANDLERS.items()})
    return session


def main() -> None:
    share_one_heap()
    start_logging(Home.find().logs / "lsp.jsonl")
    # pygls logs every refusal as two errors, among which a real one would be lost.
    logging.getLogger("pygls.server").disabled = True
    logging.getLogger("pygls.protocol.json_rpc").addFilter(
        lambda record: not (record.exc_info and isinstance(record.exc_info[1], JsonRpcException))
    )
    # Whatever a library prints must not land in the middle of the protocol.
    output = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    input = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    # On Windows a child or a library that so much as looks at our input would wait for a key.
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    sys.setswitchinterval(0.001)  # A keystroke waits this long for a thread that is parsing.
    asyncio.run(_serve(input, output))


async def _read(session: Session, input: BinaryIO) -> None:
    protocol, loop = session.protocol, asyncio.get_running_loop()
    while True:
        try:
            # Its own thread, so that busy workers can never keep a keystroke waiting.
            message = await loop.run_in_executor(protocol._server.thread_pool, read_message, input)
        except (EOFError, OSError):
            return
        try:
            if not isinstance(message, Unread):
                protocol.handle_message(message)
            elif message.method in _WITH_TEXT and isinstance(message.uri, str):
                documents.missed(session, message.uri)
            else:
                protocol.refuse_unread(message)
        except Exception as error:
            log_failure("lsp.message_failed", error)
        # A request must start before the next change is read, since its positions are in the text
        # as it is now. On later Pythons, a read that is done already does not yield.
        await asyncio.sleep(0)


async def _serve(input: BinaryIO, output: BinaryIO) -> None:
    session = build_session()
    protocol = session.protocol
    protocol.set_writer(_Output(output))
    with suppress(NotImplementedError):
        # Emacs hangs up on its processes as it exits.
        for number in (signal.SIGTERM, signal.SIGINT, getattr(signal, "SIGHUP", signal.SIGINT)):
            asyncio.get_running_loop().add_signal_handler(number, session.is_over.set)

    reading = asyncio.create_task(_read(session, input))
    reading.add_done_callback(lambda _: session.is_over.set())
    await session.is_over.wait()
    try:
        await asyncio.wait([reading], timeout=_LAST_WORDS_SECONDS)
        await asyncio.wait_for(session.close(), timeout=5)
    finally:
        log("lsp.exit")
        # A thread that is blocked on our input would hold up an orderly exit for ever.
        os._exit(0 if protocol.is_shut_down or reading.done() else 1)
