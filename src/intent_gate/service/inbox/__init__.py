"""The inbox: where an approver answers requests, labels traffic and reads the report."""

from fastapi import APIRouter

from intent_gate.service.inbox import answering, labelling, pages, signin

router = APIRouter(include_in_schema=False)
for part in (pages, signin, answering, labelling):
    router.include_router(part.router, prefix="/inbox")

__all__ = ["router"]
