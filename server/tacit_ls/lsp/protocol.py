"""pygls, held to one reply for every request."""

from typing import Any

from lsprotocol import types
from pygls.exceptions import (
    JsonRpcException,
    JsonRpcInvalidParams,
    JsonRpcInvalidRequest,
    JsonRpcMethodNotFound,
    JsonRpcParseError,
    JsonRpcServerNotInitialized,
)
from pygls.protocol import JsonRPCProtocol

from tacit_ls.limits import REQUESTS_UNANSWERED
from tacit_ls.logs import log
from tacit_ls.lsp.incoming import Unread

# What the user has decided is never turned away, and nor is what would end a flood.
_ALWAYS_HEARD = ("tacit.accept", "tacit.reject", "tacit.answer", "tacit.stop", types.SHUTDOWN)


class Protocol(JsonRPCProtocol):
    """Built on the bare JSON-RPC layer, without pygls's handlers.

    Its documents break lines at form feeds, and a command that it runs cannot be cancelled.
    """

    is_initialized = False
    is_shut_down = False

    def get_message_type(self, method: str) -> type[Any] | None:
        """Only what we receive is typed. What we send is plain JSON, from `shapes`."""
        is_ours = method in self.fm.features or method == types.CANCEL_REQUEST
        return types.METHOD_TO_TYPES[method][0] if is_ours else None

    def handle_message(self, message: Any) -> None:
        if not isinstance(message, dict):
            self.refuse(None, JsonRpcInvalidRequest("A message must be one JSON object."))
            return
        method, id = message.get("method"), message.get("id")
        is_request = method is not None and id is not None
        if problem := self._out_of_turn(method):
            if is_request:
                self.refuse(id, problem)
            return
        if isinstance(method, str) and self.get_message_type(method) is None:
            if is_request:
                self.refuse(id, JsonRpcMethodNotFound.of(method))
            return
        try:
            structured = self.structure_message({**message, "jsonrpc": self.VERSION})
        except JsonRpcException:
            log("lsp.malformed", method=method)
            if is_request:
                text = f"The parameters of {method} do not fit the protocol."
                self.refuse(id, JsonRpcInvalidParams(text, data={"code": "bad_request"}))
            return
        command = getattr(getattr(structured, "params", None), "command", method)
        unanswered = len(self._request_futures) - len(self._result_types)  # Those are our own.
        if is_request and unanswered >= REQUESTS_UNANSWERED and command not in _ALWAYS_HEARD:
            text = f"{REQUESTS_UNANSWERED:,} requests are waiting, which is the limit. "
            text += "Wait for their answers, or cancel some."
            number = types.LSPErrorCodes.RequestFailed.value
            self.refuse(id, JsonRpcException(text, number, {"code": "too_many_requests"}))
            return
        super().handle_message(structured)

    def refuse_unread(self, message: Unread) -> None:
        """With no method, an id is that of a request of ours. With no id, nobody is waiting."""
        error = message.error
        log("lsp.unread", code=error.code)
        if message.id is not None or message.method is None:
            refusal = JsonRpcParseError(error.message, data={"code": error.code})
            self.refuse(message.id if message.method else None, refusal)

    def to_json(self, value: object) -> Any:
        return self._converter.unstructure(value)

    def refuse(self, id: Any, error: JsonRpcException) -> None:
        self._send_data({"jsonrpc": self.VERSION, "id": id, "error": error.to_response_error()})

    def cancel_requests(self) -> None:
        for id, future in [*self._request_futures.items()]:
            if id != self.msg_id:
                future.cancel()

    def _out_of_turn(self, method: object) -> JsonRpcException | None:
        if method is None or method == types.EXIT:
            return None
        if self.is_shut_down:
            return JsonRpcInvalidRequest("The server is shutting down.")
        if self.is_initialized and method == types.INITIALIZE:
            return JsonRpcInvalidRequest("`initialize` may be sent only once.")
        if not self.is_initialized and method != types.INITIALIZE:
            return JsonRpcServerNotInitialized("Send `initialize` first.")
        return None
