"""`/docs`: the OpenAPI document as a page. FastAPI's own would load its scripts from elsewhere."""

from functools import cache
from importlib.resources import files

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, Template

router = APIRouter(include_in_schema=False)

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"


@router.get("/docs")
def reference(request: Request) -> HTMLResponse:
    page = _template().render(api=request.app.openapi())
    return HTMLResponse(page, headers={"Content-Security-Policy": _POLICY})


@cache
def _template() -> Template:
    source = files(__package__).joinpath("reference.html").read_text("utf-8")
    return Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(source)
