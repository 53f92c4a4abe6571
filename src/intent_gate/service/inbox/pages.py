"""The three tabs. They share one address, so that every link can be relative to it."""

from importlib.resources import files
from typing import Literal

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from intent_gate.report.contents import gather
from intent_gate.report.writing import render as render_report
from intent_gate.service.inbox.rendering import render
from intent_gate.service.inbox.signin import PageRoute, SignedIn, Visitor
from intent_gate.service.state import ServiceDep

router = APIRouter(route_class=PageRoute)

Tab = Literal["requests", "label", "report"]
Asset = Literal["inbox.css", "page.js", "requests.js", "label.js"]


@router.get("")
def page(visitor: Visitor, tab: Tab = "requests") -> Response:
    """Only the frame. Its script fetches whatever is private."""
    return HTMLResponse(render(f"{tab if visitor else 'signin'}.html", tab=tab, me=visitor))


@router.get("/static/{name}")
def asset(name: Asset) -> Response:
    content = files("intent_gate.service.inbox").joinpath("static", name).read_bytes()
    return Response(content, media_type="text/css" if name.endswith(".css") else "text/javascript")


@router.get("/report")
def report(service: ServiceDep, _: SignedIn) -> Response:
    # The report brings the rest of its policy with it.
    headers = {"Content-Security-Policy": "frame-ancestors 'self'"}
    return HTMLResponse(render_report(gather(service.gate, None, None)), headers=headers)
