"""A file server on loopback that can drop a connection."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace


@contextmanager
def serve(files, ranges=True):
    """`files` maps names to bytes. Set `drop_after` on the result to cut the next answer short."""
    state = SimpleNamespace(requests=[], drop_after=None)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            name = self.path.rsplit("/", 1)[-1]
            start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if ranges else 0
            state.requests.append((name, start))
            if name not in files:
                return self.send_error(404)
            self.send_response(206 if start else 200)
            self.send_header("Content-Length", str(len(files[name]) - start))
            self.end_headers()
            self.wfile.write(files[name][start:][: state.drop_after])
            state.drop_after = None
            return None

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        state.url = f"http://127.0.0.1:{server.server_port}"
        try:
            yield state
        finally:
            server.shutdown()
