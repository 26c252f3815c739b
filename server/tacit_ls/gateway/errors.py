"""Every failure in OpenAI's shape."""

import json

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from tacit_ls.errors import TacitError, reworded
from tacit_ls.logs import current_trace, log_failure
from tacit_ls.team.refusals import Busy

CLIENT_LEFT = 499
"""nginx's status for a caller who hung up. It is only counted and logged."""

# Any other code is the request's own fault.
_STATUSES = {
    "invalid_api_key": 401,
    "forbidden": 403,
    "not_found": 404,
    "wrong_method": 405,
    "too_slow": 408,
    "conflict": 409,
    "too_large": 413,
    "rate_limit_exceeded": 429,
    "internal_error": 500,
    "not_installed": 501,
    "upstream_failed": 502,
    "database_down": 503,
    "draining": 503,
    "no_upstream": 503,
    "unavailable": 503,
    "upstream_silent": 504,
}
_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}


def status_of(error: TacitError) -> int:
    return _STATUSES.get(error.code, 400)


def shape(error: TacitError) -> dict[str, dict[str, str | None]]:
    status = status_of(error)
    kind = _TYPES.get(status, "server_error" if status >= 500 else "invalid_request_error")
    return {"error": {"message": error.message, "type": kind, "param": None, "code": error.code}}


def response_for(error: TacitError) -> Response:
    status = status_of(error)
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    if isinstance(error, Busy):
        headers["Retry-After"] = str(error.retry_after)
    elif status == 503:
        headers["Retry-After"] = "1"
    # Escaped to ASCII, since a message may quote half of a surrogate pair.
    return Response(json.dumps(shape(error)), status, headers, "application/json")


def bug(error: Exception) -> TacitError:
    log_failure("request.failed", error)
    message = f"The server hit a bug. Its log has more, under the trace {current_trace()}."
    return TacitError("internal_error", message)


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(TacitError)
    async def ours(_: Request, error: TacitError) -> Response:
        return response_for(error)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        # For a body that is not JSON, the place is an offset.
        place = () if first["type"] == "json_invalid" else first["loc"][1:4]
        name = ".".join(map(str, place)) or "body"
        message = f"`{name[:100]}` is not valid: {reworded(first['msg'])}."
        return response_for(TacitError("bad_request", message))

    @app.exception_handler(HTTPException)
    async def unrouted(_: Request, error: HTTPException) -> Response:
        if isinstance(error.__cause__, TacitError):  # From reading the body.
            return response_for(error.__cause__)
        code = {404: "not_found", 405: "wrong_method"}.get(error.status_code, "bad_request")
        response = response_for(
            TacitError(code, f"{error.detail}. /openapi.json lists the routes.")
        )
        response.headers.update(error.headers or {})
        return response
