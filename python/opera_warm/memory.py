"""A fork copies each page of its parent's when it first writes to it, and Python writes wherever it reads."""

from __future__ import annotations

import ctypes
import sys
from pathlib import Path

#: Of Linux 5.14 and later. An older one refuses it, and the pages are copied as they are needed.
MADV_POPULATE_WRITE = 23


def copy_heap_now() -> None:
    if sys.platform != "linux":
        return
    madvise = ctypes.CDLL(None).madvise
    for line in Path("/proc/self/maps").read_bytes().splitlines():
        addresses, permissions, _, _, _, *name = line.split()
        if permissions == b"rw-p" and name in ([], [b"[heap]"]):
            start, end = (int(address, 16) for address in addresses.split(b"-"))
            madvise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), MADV_POPULATE_WRITE)
