"""Serves a folder on a free loopback port, in the background."""

import os
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

os.chdir(os.environ["path"])
server = ThreadingHTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler)

pid = os.fork()
if pid == 0:
    os.setsid()
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)
    server.serve_forever()

with open(os.environ["OPERA_OUTPUTS"], "a") as outputs:
    print(f"port={server.server_port}\npid={pid}", file=outputs)
