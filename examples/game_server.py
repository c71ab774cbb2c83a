#!/usr/bin/env python3
"""usage: game_server.py [HOST:PORT]. Throws a grenade among three players, and works out who is hurt."""

import json
import math
import socket
import sys

PLAYERS = {"near": (3, 0, 0), "middle": (0, 0, 10), "far": (-20, 0, 0)}

host, port = (sys.argv[1] if len(sys.argv) > 1 else "127.0.0.1:7440").rsplit(":", 1)
with socket.create_connection((host, int(port))) as daemon:
    daemon.sendall(json.dumps({"op": "play", "effect": "m67", "at": [0, 0, 0], "delay": 0.5}).encode() + b"\n")
    for answer in map(json.loads, daemon.makefile(encoding="utf-8")):
        if answer["op"] == "error":
            sys.exit(answer["message"])
        elif answer["op"] == "crater":
            print(f"dig {answer['depth']} m deep and {answer['radius']} m round {answer['at']}")
        elif answer["op"] == "blast_front":
            for name, place in PLAYERS.items():
                distance = math.dist(place, answer["at"])
                harm = (answer["injury"] - distance) / (answer["injury"] - answer["lethal"])
                print(f"{name} loses {min(max(harm, 0), 1):.0%} after {1000 * distance / answer['speed']:.0f} ms")
            break
