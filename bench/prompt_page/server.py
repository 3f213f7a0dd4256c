"""HTTP on loopback, for whoever holds the token and no one else.

The token follows a `#` in the address, which browsers never send, and the page's script returns
it in a header. A cookie would also go to other users' servers on this host, whatever their port.
"""

import json
import os
import secrets
import shutil
import socketserver
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from importlib.resources import files
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from faunabench.bench.core import InputError
from faunabench.bench.core.errors import describe
from faunabench.bench.prompt_page.page import Edit, Order, Page, StaleEditError

_LOOPBACK = "127.0.0.1"
_LARGEST_BODY = 32 * 2**20
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class PageServer(socketserver.ThreadingTCPServer):
    """Listens from the moment that it is made.

    Attributes:
        url: The page's address, with the token.
    """

    daemon_threads = True
    request_queue_size = 32
    # On Windows this option would let another user's program share the port.
    allow_reuse_address = os.name != "nt"

    def __init__(self, page: Page, port: int = 0) -> None:
        try:
            super().__init__((_LOOPBACK, port), _Handler)
        except (OSError, OverflowError) as error:
            raise InputError(f"cannot listen on port {port}: {describe(error)}") from error
        self.page, self.token = page, secrets.token_urlsafe(32)
        self.url = f"http://{_LOOPBACK}:{self.server_address[1]}/#{self.token}"
        self.assets = {
            f"/{each.name}": (each.read_bytes(), _TYPES[Path(each.name).suffix])
            for each in files("faunabench.bench.prompt_page").joinpath("assets").iterdir()
            if Path(each.name).suffix in _TYPES
        }
        self.assets["/"] = self.assets.pop("/index.html")


class _Handler(BaseHTTPRequestHandler):
    server: PageServer
    timeout = 60

    def handle(self) -> None:
        with suppress(ConnectionError):  # The page was closed or reloaded.
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        """Say nothing."""

    def do_GET(self) -> None:
        if not self._is_from_this_page():
            self._refuse(HTTPStatus.FORBIDDEN, "only the page itself may ask")
        elif self.command == "GET" and self.path in self.server.assets:
            self._send(*self.server.assets[self.path])
        elif not self._has_token():
            self._refuse(HTTPStatus.FORBIDDEN, "open the address that `bench prompt` printed")
        else:
            try:
                self._answer()
            except StaleEditError as error:
                self._refuse(HTTPStatus.CONFLICT, str(error))
            except ValidationError as error:
                self._refuse(HTTPStatus.BAD_REQUEST, error.errors()[0]["msg"])
            except (ValueError, OSError) as error:
                self._refuse(HTTPStatus.BAD_REQUEST, describe(error))

    def do_POST(self) -> None:
        self.do_GET()

    def _is_from_this_page(self) -> bool:
        """Another site may point its own name at loopback. Any port will do, as through SSH."""
        host = self.headers.get("Host", "")
        origin = self.headers.get("Origin", f"http://{host}")
        return host.partition(":")[0] in (_LOOPBACK, "localhost") and origin == f"http://{host}"

    def _has_token(self) -> bool:
        given = self.headers.get("Authorization", "")
        return secrets.compare_digest(given.encode(), f"Bearer {self.server.token}".encode())

    def _answer(self) -> None:
        page = self.server.page
        match self.command, *self.path.split("/")[1:]:
            case "GET", "setting":
                self._send_model(page.setting)
            case "GET", "marks":
                self._send_model(page.marks())
            case "POST", "marks":
                self._send_model(page.save(Edit.model_validate_json(self._body())))
            case "GET", "frames", number:
                self._send(page.picture(int(number)), "image/jpeg")
            case "GET", "work":
                self._send_model(page.work())
            case "POST", "work":
                self._send_model(page.track(Order.model_validate_json(self._body())))
            case "POST", "cancel":
                self._send_model(page.cancel())
            case "GET", "tracks", block:
                self._send(page.tracks(int(block)), "application/octet-stream")
            case "GET", "export", format:
                with page.export(format) as path, path.open("rb") as file:
                    self._start(HTTPStatus.OK, "application/octet-stream", path.stat().st_size)
                    shutil.copyfileobj(file, self.wfile)
            case _:
                self._refuse(HTTPStatus.NOT_FOUND, "there is no such thing")

    def _body(self) -> bytes:
        length = int(self.headers.get("Content-Length", 0))
        if not 0 <= length <= _LARGEST_BODY:
            raise InputError(f"the request is over the limit of {_LARGEST_BODY // 2**20} MB")
        return self.rfile.read(length)

    def _send_model(self, model: BaseModel) -> None:
        self._send(model.model_dump_json().encode(), "application/json")

    def _refuse(self, status: HTTPStatus, cause: str) -> None:
        self._send(json.dumps({"error": cause}).encode(), "application/json", status)

    def _send(self, body: bytes, kind: str, status: HTTPStatus = HTTPStatus.OK) -> None:
        self._start(status, kind, len(body))
        self.wfile.write(body)

    def _start(self, status: HTTPStatus, kind: str, length: int) -> None:
        self.send_response(status)
        for name, value in {**_HEADERS, "Content-Type": kind, "Content-Length": length}.items():
            self.send_header(name, str(value))
        self.end_headers()
