"""Levels in a daemon: a hello chooses one, clients download them, and a crash loses none."""

import subprocess

import wire
from daemon import DaemonCase
from harness import DETCORD, DETCORDD
from levels import IN_THE_ROOM, bake_building, bake_yard, door
from test_daemon_http import WebSocket
from watcher import Watcher


class LevelsLive(DaemonCase):
    def setUp(self):
        super().setUp()
        self.both = ("--level", bake_building(self), "--level", bake_yard(self))

    def test_a_late_joiner_agrees_while_a_door_moves_and_both_follow_a_change_of_level(self):
        daemon = self.start("--record", self.dir, *self.both)
        server = self.join(daemon)
        resident = Watcher(self, daemon.listen, "--digests", "--loss", 0.1, name="resident").wait_for_note()
        server.play(at=IN_THE_ROOM)
        late = Watcher(self, daemon.listen, "--digests", name="late")
        swings = 0
        while swings < 10 or not late.lines():
            swings += 1
            resident.wait_for_tick(server.ask(**door(swings * 4))["tick"] - 5)
        server.ask(op="level", name="yard")
        tick = server.play(at=[0, 1, 0])["tick"]
        resident.wait_for_tick(tick + 20)
        server.ask(op="end")
        for watcher in (resident, late):
            stats = watcher.finish()
            self.assertEqual([stats[name] for name in ("levels_downloaded", "joins", "desyncs")], [2, 1, 0])
        daemon.stop()
        resident.expect_replay("default.dcr")
        late.expect_replay("default.dcr")

    def test_a_client_gets_the_last_level_of_a_match_that_ends_at_once(self):
        daemon = self.start("--record", self.dir, *self.both)
        watcher = Watcher(self, daemon.listen, "--digests", *self.both[:2]).wait_for_note()
        self.join(daemon).send({"op": "level", "name": "yard"}, {"op": "end"})
        self.assertEqual(watcher.finish()["levels_downloaded"], 1)
        daemon.stop()
        watcher.expect_replay("default.dcr")

    def test_a_hello_chooses_the_level_unless_its_producer_is_only_coming_back(self):
        daemon = self.start(*self.both)
        hello = {"match": "m", "producer": "game", "run": "1", "level": "yard"}
        server = self.join(daemon, **hello)
        self.assert_error(server.ask(**door(10)), "unknown_part")
        server.ask(op="level", name="building")
        self.assertEqual(self.join(daemon, **hello).ask(**door(10))["op"], "ack")
        self.assert_error(self.join(daemon, **{**hello, "run": "2"}).ask(**door(10)), "unknown_part")
        self.assert_error(self.join(daemon, match="m", level="yrad").welcome, "unknown_level")

    def test_a_crashed_match_carries_on_in_its_own_level_when_the_daemon_has_others(self):
        daemon = self.start("--record", self.dir, *self.both[2:], *self.both[:2])
        server = self.join(daemon, producer="game", level="building")
        server.play(at=IN_THE_ROOM)
        server.ask(**door(30))
        daemon.kill()
        daemon = self.start("--record", self.dir, "--level", bake_yard(self, "building", 4))
        daemon.wait_for_log("stays in the level")
        self.assertIn("stays in the level that its recording holds", daemon.log())
        watcher = Watcher(self, daemon.listen, "--digests").wait_for_note()
        server = self.join(daemon, producer="game", level="building")
        watcher.wait_for_tick(server.ask(**door(60))["tick"])
        server.ask(op="level", name="building")
        self.assert_error(server.ask(**door(90)), "unknown_part")
        server.ask(op="end")
        watcher.finish()
        daemon.stop()
        self.detcord("verify", "default.dcr")
        watcher.expect_replay("default.dcr")

    def test_a_second_decoder_gets_the_file_over_enet_and_over_the_websocket(self):
        daemon = self.start(*self.both[2:])
        tap = self.keep(wire.Tap(daemon.listen))
        Watcher(self, tap.address, "--digests").wait_for_tick(1)
        levels = wire.read_levels(wire.enet_messages(tap.down))
        self.assertEqual(list(levels.values()), [("yard", self.both[3].read_bytes())])
        page = self.keep(WebSocket(daemon))
        for message in wire.enet_messages(tap.up):  # the same hello, and the same wishes
            page.send(message)
        heard = []
        while wire.read_levels(heard) != levels:
            opcode, message = page.read()
            self.assertEqual(opcode, 2)
            heard.append(message)

    def test_serve_replay_sends_the_recordings_levels(self):
        script = self.write_script([{"op": "play", "effect": "m67", "at": IN_THE_ROOM}, {"t": 0.2, **door(40)},
                                    {"t": 0.4, "op": "level", "name": "yard"}, {"t": 1, "op": "end"}])
        self.detcord("sim", script, "-o", "m.dcr", *self.both)
        command = [DETCORD, "serve-replay", self.dir / "m.dcr", "--listen", "127.0.0.1:0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
            self.addCleanup(server.kill)
            watcher = Watcher(self, server.stdout.readline().split()[-1], "--digests")
            self.assertEqual(watcher.finish()["levels_downloaded"], 2)
        watcher.expect_replay("m.dcr")

    def test_the_daemon_refuses_a_file_that_is_no_level(self):
        for action in ("--check", "--listen=127.0.0.1:0"):
            done = subprocess.run([DETCORDD, action, "--ingest=127.0.0.1:0", "--level", self.dir / "yard.obj"],
                                  capture_output=True, text=True, check=False, timeout=60)
            self.assertEqual(done.returncode, 2)
            self.assertIn("yard.obj: this is not a baked level", done.stderr)
