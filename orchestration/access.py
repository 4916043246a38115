"""Only whoever has the token may use the UI. Other accounts on the same machine can reach its port."""

from secrets import compare_digest
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

REFUSAL = "Open the address that `splicesig ui` printed. It ends in a token."


class RequireToken:
    """Takes the token from `?token=`, from `Authorization: token ...`, or from the cookie that the first one sets."""

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        # Browsers keep cookies by host and not by port, and two studies may be open at once.
        self._app, self._token, self._cookie = app, token, f"splicesig-{port}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._app if scope["type"] == "lifespan" else self._answer(HTTPConnection(scope))
        if answer is None:
            await send({"type": "websocket.close"})
        else:
            await answer(scope, receive, send)

    def _answer(self, request: HTTPConnection) -> ASGIApp | None:
        is_http = request.scope["type"] == "http"
        if self._is_token(request.query_params.get("token")):
            opens_page = is_http and "text/html" in request.headers.get("accept", "")
            return self._sign_in(request) if opens_page else self._app
        if self._is_token(request.headers.get("authorization", "").rpartition(" ")[2]):
            return self._app
        # A page on another port of this machine counts as the same site, so its requests carry the cookie too.
        origin = request.headers.get("origin")
        is_ours = origin is None or urlsplit(origin).netloc == request.headers.get("host")
        if is_ours and self._is_token(request.cookies.get(self._cookie)):
            return self._app
        return PlainTextResponse(REFUSAL, 403) if is_http else None

    def _is_token(self, given: str | None) -> bool:
        return compare_digest((given or "").encode(), self._token.encode())

    def _sign_in(self, request: HTTPConnection) -> Response:
        """Takes the token out of the address, so that a copied link or a screenshot does not give it away."""
        response = RedirectResponse(request.url.remove_query_params("token"), 302)
        response.set_cookie(self._cookie, self._token, httponly=True, samesite="lax")
        return response
