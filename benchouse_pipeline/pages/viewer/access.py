"""Who may read the viewer. An agent can reach loopback ports, and the viewer shows goldens."""

import secrets
from dataclasses import dataclass, field

from starlette.middleware.base import RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response

COOKIE = "benchouse_viewer"
# Any other name may be a web page's own, pointed at this machine.
HOSTS = ("127.0.0.1", "localhost")
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}


@dataclass(frozen=True)
class Access:
    """The token is exchanged at once for a cookie, so that it stays in no address.

    A browser sends a host's cookies to all of its ports, and an answer may link to a port that the agent
    listens on. So the cookie is only for a random path, which nobody learns without the token.
    """

    token: str = field(default_factory=secrets.token_urlsafe, repr=False)
    session: str = field(default_factory=secrets.token_urlsafe, repr=False)
    root: str = field(default_factory=lambda: f"/{secrets.token_hex(8)}")

    async def guard(self, request: Request, serve: RequestResponseEndpoint) -> Response:
        response = self._turn_aside(request) or await serve(request)
        response.headers.update(HEADERS)
        return response

    def _turn_aside(self, request: Request) -> Response | None:
        # Any port, for a tunnel from another machine.
        if request.headers.get("host", "").partition(":")[0] not in HOSTS:
            return PlainTextResponse(f"The viewer answers only to {' and '.join(HOSTS)}.", 403)
        if _same(request.query_params.get("token", ""), self.token):
            welcome = RedirectResponse(f"{self.root}/", 303)
            welcome.set_cookie(COOKIE, self.session, path=self.root, httponly=True, samesite="lax")
            return welcome
        if _same(request.cookies.get(COOKIE, ""), self.session):
            return None
        return PlainTextResponse("Open the address that 'benchouse view' printed. It changes at every start.", 403)


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(), secret.encode())
