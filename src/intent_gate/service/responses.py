"""Records as JSON, and every refusal as a status with its cause."""

import json
import logging
import re
from collections.abc import Mapping
from math import ceil
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from pydantic_core import to_json
from starlette.exceptions import HTTPException

from intent_gate import errors, log
from intent_gate.approvals.records import Outcome
from intent_gate.decision import Record

_STATUSES: dict[type[errors.GateError] | tuple[type[errors.GateError], ...], int] = {
    (errors.UnknownTicket, errors.UnknownApproval): 404,
    errors.NotPermitted: 403,
    errors.RateLimited: 429,
    errors.TicketError: 409,
    errors.UsageError: 422,
}
_PROBLEMS_SHOWN = 5


class Error(Record):
    """A refusal."""

    error: str
    """A stable code, for programs."""
    detail: str
    """The cause, for people."""


class Refusal(HTTPException):
    def __init__(
        self, status: int, code: str, detail: str, *, retry_after: float | None = None
    ) -> None:
        headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
        if retry_after is not None:
            headers["Retry-After"] = str(max(1, ceil(retry_after)))
        super().__init__(status, detail, headers)
        self.code = code


def respond(value: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    """ASCII JSON, which can carry any text that a request could, lone surrogates included."""
    body = json.dumps(value, default=_plain, allow_nan=False, separators=(",", ":"))
    return Response(body, status, headers, "application/json")


def sendable(outcome: Outcome) -> Outcome:
    """With null for a result that has no JSON form: the caller must still hear that it ran."""
    steps = tuple(s.model_copy(update={"result": _as_json(s.result)}) for s in outcome.steps)
    return outcome.model_copy(update={"steps": steps})


def explain_errors(app: FastAPI) -> None:
    for kind in (HTTPException, RequestValidationError, errors.GateError, Exception):
        app.add_exception_handler(kind, _explain)


def refusal_for(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, RequestValidationError):
        problems = (_problem(each) for each in error.errors()[:_PROBLEMS_SHOWN])
        return Refusal(422, "bad_input", "; ".join(problems))
    if isinstance(error, HTTPException):
        code = {404: "unknown_route", 405: "wrong_method"}.get(error.status_code, "bad_request")
        refusal = Refusal(error.status_code, code, error.detail)
        refusal.headers = error.headers
        return refusal
    for kind, status in _STATUSES.items():
        if isinstance(error, kind):
            name = re.sub("(?<=.)(?=[A-Z])", "_", type(error).__name__).lower()
            code = "bad_input" if status == 422 else name
            wait = error.retry_after if isinstance(error, errors.RateLimited) else None
            return Refusal(status, code, str(error), retry_after=wait)
    # These messages name the store's host or the server's files, so they go only to the log.
    cause = str(error) if isinstance(error, errors.GateError) else type(error).__name__
    log.event("request_failed", logging.ERROR, error=cause)
    if isinstance(error, errors.StoreError):
        return Refusal(503, "store_unavailable", "the store is unavailable", retry_after=5)
    return Refusal(500, "internal_error", "the service failed; its log says why")


async def _explain(_: Request, error: Exception) -> Response:
    refusal = refusal_for(error)
    body = Error(error=refusal.code, detail=refusal.detail)
    return respond(body, refusal.status_code, refusal.headers)


def _problem(problem: Mapping[str, Any]) -> str:
    where = ".".join(map(str, problem["loc"][1:] or problem["loc"]))
    return f"`{where:.100}`: {problem['msg']}"


def _plain(record: BaseModel) -> Any:
    return record.model_dump(mode="json")


def _as_json(result: object) -> Any:
    try:
        return json.loads(to_json(result, inf_nan_mode="null"))
    except ValueError:
        return None
