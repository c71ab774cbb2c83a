"""Writes a message of each shape, and some answers, in both encodings."""

import json
import struct
import sys
from pathlib import Path

MESSAGES = [
    dict(op="hello", match="m", producer="p", run="r", token="t", seed="42", received=1),
    dict(op="play", id=1, t=0.5, effect="m67", at=[0, 0.1, 0], direction=dict(x=1, y=0, z=0), normal=[0, 1, 0],
         orientation=[0, 0, 0, 1], scale=2, delay=1, seed=3, variant="ak", floor=0, key=4),
    dict(op="event", id="a", type="spall", material="wood", stage=1, at=[0, 0, 0], values=dict(a=1), only=["ann"],
         tag=1, attach=2, game_time=3),
    dict(op="emit", handle=1, count=2),
    dict(op="push", at=[0, 0, 0], radius=1, speed=2),
    dict(op="enclose", name="a", center=[0, 0, 0], half_size=[1, 1, 1], leak=0.5,
         openings=[dict(face="+x", center=[0, 0], half_size=[1, 1], rate=0.5)]),
    dict(op="terrain", origin=[0, 0], step=2, heights=[[0, 1], [2, 3]]),
    dict(op="ack", id=1, handle=1, tick=2, seed=3, cap=0.3),
    dict(op="blast_front", seq=1, effect="claymore", at=[0, 0, 0], cone=dict(direction=[1, 0, 0], half_angle=30)),
]


def pack(value):
    """MessagePack, for short strings and small containers."""
    if isinstance(value, dict):
        return bytes([0x80 | len(value)]) + b"".join(pack(key) + pack(item) for key, item in value.items())
    if isinstance(value, list):
        return bytes([0x90 | len(value)]) + b"".join(map(pack, value))
    if isinstance(value, str):
        return bytes([0xA0 | len(value)]) + value.encode()
    return b"\xcb" + struct.pack(">d", value)


folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
for number, message in enumerate(MESSAGES):
    (folder / f"{number}.jsonl").write_text(json.dumps(message) + "\n")
    (folder / f"{number}.msgpack").write_bytes(pack(message))
