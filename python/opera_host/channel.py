"""Messages between an Ansible worker and a module server: a JSON object, and some bytes."""

from __future__ import annotations

import json
import os
import struct
from typing import Any, BinaryIO

SIZES = struct.Struct("!IQ")
CHUNK_BYTES = 256 * 1024


class Channel:
    """Never reads ahead, since the next message may be meant for another process."""

    def __init__(self, reader: int, writer: int) -> None:
        self.reader = reader
        self.writer = writer

    def send(self, data: bytes = b"", **fields: object) -> None:
        header = json.dumps(fields).encode()
        self.write(SIZES.pack(len(header), len(data)) + header + data)

    def receive(self) -> tuple[dict[str, Any], bytes]:
        """Raises EOFError if the other end has gone."""
        header_size, data_size = SIZES.unpack(self._read(SIZES.size))
        return json.loads(self._read(header_size)), self._read(data_size)

    def send_file(self, file: BinaryIO) -> None:
        for chunk in iter(lambda: file.read(CHUNK_BYTES), b""):
            self.send(chunk)
        self.send()

    def receive_file(self, file: BinaryIO) -> None:
        for chunk in iter(lambda: self.receive()[1], b""):
            file.write(chunk)

    def write(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            rest = rest[os.write(self.writer, rest) :]

    def close(self) -> None:
        for descriptor in {self.reader, self.writer}:
            os.close(descriptor)

    def _read(self, size: int) -> bytes:
        parts = []
        while size:
            parts.append(os.read(self.reader, min(size, CHUNK_BYTES)))
            if not parts[-1]:
                raise EOFError
            size -= len(parts[-1])
        return b"".join(parts)
