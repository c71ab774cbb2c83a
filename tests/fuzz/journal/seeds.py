"""Writes a snapshot's producer, and a note of each kind."""

import sys
from pathlib import Path

ACK = bytes([7, 1, 0, 1, 5, 0, 0, 100])
CRATER = bytes([4, 0, 0, 1, 0, 0, 0, 0]) + bytes(15)
PRODUCERS = b"\x01" + b"\x01a\x01r" + bytes([1, 0]) + b"\x01" + ACK + b"\x01" + CRATER


def note(kind, tick, body):
    return bytes([kind, tick, len(body)]) + body


folder = Path(sys.argv[1])
start = bytes([len(PRODUCERS)]) + PRODUCERS
(folder / "producers").write_bytes(start + note(4, 1, b"\x01b\x00") + note(5, 2, b"\x00\x01") + note(6, 3, b"\x20"))
for op in range(16):
    for size in range(14):
        (folder / f"event-{op}-{size}").write_bytes(start + note(3, 1, bytes([8, 1, 1, op]) + bytes(size)))
