"""Signing in, and keeping other sites from acting for whoever has.

The token is kept in a cookie that scripts cannot read, so every worker knows the approver, and
revoking the token signs them out at once.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response
from fastapi.routing import APIRoute

from intent_gate.service.bodies import Body
from intent_gate.service.responses import Refusal, respond
from intent_gate.service.state import ServiceDep
from intent_gate.service.tokens import Caller

_COOKIE = "intent_gate_inbox"
_COOKIE_SECONDS = 30 * 86400
_PAGE_HEADER = "x-inbox"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "frame-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class PageRoute(APIRoute):
    """A route that no other site can frame, or post to."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            # A browser lets another origin add a header only if the server agrees, and this one
            # never does. SameSite alone would trust the other ports and subdomains of this host.
            if request.method != "GET" and _PAGE_HEADER not in request.headers:
                raise Refusal(403, "other_site", "only the inbox's own page may send this")
            response = await handle(request)
            for name, value in _HEADERS.items():
                response.headers.setdefault(name, value)
            return response

        return guarded


async def _visitor(request: Request, service: ServiceDep) -> Caller | None:
    caller = await asyncio.to_thread(service.tokens.find, request.cookies.get(_COOKIE, ""))
    return caller if caller and caller.role == "approver" else None


Visitor = Annotated[Caller | None, Depends(_visitor)]


async def _signed_in(service: ServiceDep, visitor: Visitor) -> AsyncIterator[Caller]:
    if visitor is None:
        raise Refusal(401, "signed_out", "sign in to the inbox with an approver's token")
    with service.throttle.admit(visitor.name):
        yield visitor


SignedIn = Annotated[Caller, Depends(_signed_in)]

router = APIRouter(route_class=PageRoute)


class SignInBody(Body):
    token: str


@router.post("/sign-in")
def sign_in(request: Request, service: ServiceDep, body: SignInBody) -> Response:
    token = body.token.strip()
    if (caller := service.tokens.find(token)) is None:
        raise Refusal(403, "unknown_token", "this token is unknown, or was revoked")
    if caller.role != "approver":
        raise Refusal(403, "wrong_role", "this is a client's token, and not an approver's")
    response = respond({})
    # `Origin` is the browser's own view, which a proxy that ends TLS does not change. With no
    # path, the cookie goes to the inbox alone, under whatever prefix a proxy has given it.
    is_secure = request.headers.get("origin", "").startswith("https:")
    response.set_cookie(_COOKIE, token, _COOKIE_SECONDS, path=None, secure=is_secure, httponly=True)
    return response


@router.post("/sign-out")
def sign_out() -> Response:
    response = respond({})
    response.set_cookie(_COOKIE, "", max_age=0, path=None, httponly=True)
    return response
