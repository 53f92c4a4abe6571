"""The inbox: where an approver answers requests, labels traffic and reads the report."""

from fastapi import APIRouter
from fastapi.responses import RedirectResponse

from intent_gate.service.inbox import answering, labelling, pages, signin

router = APIRouter(include_in_schema=False)
for part in (pages, signin, answering, labelling):
    router.include_router(part.router, prefix="/inbox")


@router.get("/")
def home() -> RedirectResponse:
    return RedirectResponse("inbox")


__all__ = ["router"]
