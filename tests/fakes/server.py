"""What all the fakes share: a real HTTP server, a rate limit, latency and injected faults."""

import hashlib
import io
import json
import socket
import struct
import sys
import threading
import time
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from PIL import Image

FAULTS = ("throttle", "server-error", "hang", "reset", "cut-off", "html", "inside-200")


def reddish_detail(pixels):
    """A stand-in moderator's score: high for sharp, reddish pictures. Blur, heavy noise and colour edits lower it."""
    pixels = np.asarray(pixels, float)
    redness = (pixels[..., 0] - pixels[..., 2]).mean()
    detail = np.abs(np.diff(pixels[..., 1], axis=0)).mean()
    return float(1 / (1 + np.exp(-(redness / 12 - 1.5 - 2 * abs(np.log((detail + 0.1) / 9))))))


@dataclass
class Request:
    path: str
    headers: Message
    body: bytes


class Refusal(Exception):
    """Carries a response: status, body and perhaps headers."""


class Fake:
    """A subclass gives `answer`, and its vendor's errors. Attributes can be changed while it runs."""

    def __init__(self, score=reddish_detail, rate=None, latency=0.0):
        self.score, self.rate, self.latency = score, rate, latency
        self.intercept = lambda request: None
        """May return a name from FAULTS, or a response."""
        self.hang_seconds = 1.0
        self.requests = self.throttled = 0
        self.judged, self.accepted_at, self.batches = [], [], []
        self.last_headers = None
        self._lock, self._tokens, self._filled = threading.Lock(), rate, time.monotonic()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def look_at(self, data, formats=("PNG", "JPEG"), sides=(1, 100_000)):
        """The image's score, or None if it is outside the vendor's limits."""
        try:
            image = Image.open(io.BytesIO(data), formats=formats)
            pixels = np.asarray(image.convert("RGB"))
        except OSError:
            return None
        if not sides[0] <= min(image.size) <= max(image.size) <= sides[1]:
            return None
        self.judged.append(hashlib.sha256(pixels.tobytes()).hexdigest())
        return self.score(pixels)

    def respond(self, request):
        with self._lock:
            self.requests += 1
            self.last_headers = request.headers
            outcome = self.intercept(request) or (None if self._within_rate() else "throttle")
            self.throttled += outcome == "throttle"
        time.sleep(self.latency)
        try:
            if outcome in ("throttle", "server-error", "inside-200"):
                return getattr(self, outcome.replace("-", "_"))(request)
            return outcome or (200, self.answer(request))
        except Refusal as refusal:
            return refusal.args

    def inside_200(self, request):
        return 200, {}

    def _within_rate(self):
        now = time.monotonic()
        if self.rate:
            self._tokens = min(self.rate, self._tokens + (now - self._filled) * self.rate)
            self._filled = now
            if self._tokens < 1:
                return False
            self._tokens -= 1
        self.accepted_at.append(now)
        return True


class _Server(ThreadingHTTPServer):
    request_queue_size = 256
    block_on_close = False

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        fake, length = self.server.fake, int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        response = fake.respond(Request(self.path, self.headers, body)) if len(body) == length else "reset"
        if response in ("hang", "reset"):
            time.sleep(fake.hang_seconds * (response == "hang"))
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.close_connection = True
        elif response == "cut-off":
            self._send(200, b'{"results": [{"flagged": fal')
        elif response == "html":
            self._send(502, b"<html><h1>Bad Gateway</h1></html>", {"Content-Type": "text/html"})
        else:
            self._send(*response)

    do_GET = do_POST

    def _send(self, status, body, headers=None):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
