"""Serves the products in the background, and prints its port. A release named `broken` answers only with errors."""

import fcntl
import json
import os
import sqlite3
import sys
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

HOME = Path(__file__).parent


class Shop(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        settings = json.loads((HOME / "settings.json").read_text())
        if settings["release"] == "broken":
            return self.send_error(500)
        if self.path == "/admin" and self.headers["Authorization"] != f"Bearer {settings['token']}":
            return self.send_error(403)
        with closing(sqlite3.connect(settings["database"])) as database:
            products = ", ".join(name for (name,) in database.execute("SELECT name FROM products"))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(f"{settings['title']} {settings['release']}: {products}\n".encode())


def main() -> None:
    # The running server holds this lock, so a second start only repeats the port.
    pid_file = (HOME / "pid").open("a")
    try:
        fcntl.flock(pid_file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        print((HOME / "port").read_text())
        return
    server = ThreadingHTTPServer(("127.0.0.1", 0), Shop)
    (HOME / "port").write_text(str(server.server_port))
    if pid := os.fork():
        (HOME / "pid").write_text(str(pid))
        print(server.server_port)
        return
    os.setsid()
    log = os.open(HOME / "log", os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o600)
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        os.dup2(log, stream.fileno())
    server.serve_forever()


main()
