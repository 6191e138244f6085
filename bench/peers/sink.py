"""A bare HTTP server that only writes each body to a file. Run as `python -m bench.peers.sink --port N`."""

import sys
import tempfile
from http.server import BaseHTTPRequestHandler, HTTPServer


class Sink(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        left, piece = int(self.headers.get("Content-Length", 0)), memoryview(bytearray(1 << 20))
        with tempfile.TemporaryFile(buffering=0) as file:
            while left > 0 and (size := self.rfile.readinto(piece[:left])):
                left -= file.write(piece[:size])
            self.send_response(200)
            self.send_header("Content-Length", "0")
            self.end_headers()

    def do_GET(self) -> None:
        self.do_POST()


if __name__ == "__main__":
    HTTPServer(("127.0.0.1", int(sys.argv[-1])), Sink).serve_forever()
