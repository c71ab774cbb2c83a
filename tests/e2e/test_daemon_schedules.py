"""A thousand game servers, each with its own seeded schedule of faults, and a daemon that is killed among them."""

import collections
import random
import signal

from daemon import DaemonCase
from harness import json_lines

SCHEDULES, MATCHES, AT_ONCE = 1000, 8, 100
ENDINGS = ["kill", None, "stop", "kill"]  # of the daemon, in the middle of each round
REQUESTS = {"m67": ["crater", "blast_front"], "molotov": ["blast_front", "ignite"], "impact_metal": []}


class GameServer:
    """Sends again what is unacknowledged, and some that is not. It filters nothing that it hears, so a repeat fails."""

    def __init__(self, case, seed):
        self.case, self.seed, self.dice = case, seed, random.Random(seed)
        self.match = f"match-{seed % MATCHES}"
        self.events, self.acks, self.heard = [], {}, []
        self.link = None
        self.unanswered = 0

    def connect(self, daemon, new_events):
        self.link = daemon.producer()
        for _ in range(new_events):
            self.events.append({"op": "play", "id": len(self.events) + 1, "effect": self.dice.choice(list(REQUESTS)),
                                "at": [self.seed * 50, 0, 0], "delay": self.dice.choice([0, 0, 0.02, 0.3]),
                                "tag": self.seed * 100 + len(self.events)})
        batch = [event for event in self.events if event["id"] not in self.acks or self.dice.random() < 0.2]
        self.link.send({"op": "hello", "match": self.match, "producer": f"server-{self.seed}", "run": "1",
                        "received": len(self.heard)}, *batch)
        self.unanswered = 1 + len(batch)

    def hear(self):
        message = self.link.read()
        place = f"schedule {self.seed}: {message}"
        if message["op"] == "ack":
            self.case.assertEqual(self.acks.setdefault(message["id"], message), message, place)
        elif message["op"] != "welcome":
            self.case.assertEqual(message.get("seq"), len(self.heard) + 1, place)
            self.heard.append(message)
        self.unanswered -= message["op"] in ("ack", "welcome")

    def hear_some(self):
        """The rest is lost with the link."""
        left = self.dice.randrange(self.unanswered)
        while self.unanswered > left:
            self.hear()
        if self.dice.random() < 0.5:
            self.link.send(op="received", seq=self.dice.randint(0, len(self.heard)))

    def hear_all(self):
        wanted = {event["tag"]: REQUESTS[event["effect"]] for event in self.events if REQUESTS[event["effect"]]}
        while self.unanswered or len(self.heard) < sum(map(len, wanted.values())):
            self.hear()
        self.link.send(op="ping", id=99)
        self.case.assertEqual(self.link.read()["op"], "ack", f"schedule {self.seed} was sent too much")
        heard = collections.defaultdict(list)
        for request in self.heard:
            heard[request["tag"]].append(request["op"])
        self.case.assertEqual(heard, wanted, f"schedule {self.seed}")


class Schedules(DaemonCase):
    def begin(self):
        return self.start("--record", self.dir, "--lag-seconds", 60, "--sync-seconds", 0, "--log-level", "warn",
                          ingest=f"unix:{self.dir}/socket")

    def visit(self, daemon, servers, hear, most_new, rush=False):
        """With `rush` the last group hears nothing, so the daemon's end finds their events on the way."""
        for first in range(0, SCHEDULES, AT_ONCE):
            group = servers[first:first + AT_ONCE]
            for server in group:
                server.connect(daemon, server.dice.randint(0, most_new))
            for server in group:
                if not rush or first + AT_ONCE < SCHEDULES:
                    hear(server)
                server.link.close()

    def test_each_event_plays_once_and_each_request_is_heard_once_and_in_order(self):
        servers = [GameServer(self, seed) for seed in range(SCHEDULES)]
        daemon = self.begin()
        for number, ending in enumerate(ENDINGS):
            random.Random(number).shuffle(servers)
            self.visit(daemon, servers, GameServer.hear_some, 2, rush=bool(ending))
            if ending:
                daemon.kill() if ending == "kill" else daemon.stop(signal.SIGTERM)
                daemon = self.begin()
        self.visit(daemon, servers, GameServer.hear_all, 0)
        daemon.stop()
        recorded = collections.Counter()
        for path in self.dir.glob("match-*.dcr"):
            self.detcord("verify", path)
            lines = json_lines(self.detcord("events", path).stdout)
            recorded.update(line["tag"] for line in lines if line["op"] == "play")
        self.assertEqual(recorded, collections.Counter(event["tag"] for server in servers for event in server.events))
