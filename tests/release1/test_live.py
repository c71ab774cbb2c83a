"""Release 1's clients with today's daemon, and today's with its daemon."""

import json
import subprocess
import time
import unittest
from pathlib import Path

import test_lan
import wire
from daemon import PATIENCE, wait_for
from fleet import Nats, needs_nats
from release1 import LATER_EVENTS, Release1Case
from test_daemon_http import WebSocket
from watcher import Watcher

# Forms, depths and sizes that a pack of format 1 cannot hold.
LINKS = {f"link{depth}": {"count": 1, "life": 0.2, "sub_emitters": [{"emitter": f"link{depth + 1}", "on": "death"}]}
         for depth in range(6)}
LATER_CATALOG = {"format": 2, "effects": {
    "deep_family": {"emitters": {**LINKS, "link6": {"count": 1, "life": 0.2}}},
    "crowd": {"emitters": {**{f"e{i}": {"rate": 2, "duration": 2, "life": 1} for i in range(200)},
                           "zigzag": {"count": 1, "life": 1, "turn": {"curve": {"z": [0, 90] * 50}}}}},
    "halo": {"emitters": {"ring": {"sequence": {"count": 3, "interval": 0.1}, "life": 1, "draw": {"as": "ring"},
                                   "path": {"velocity": [0, 1, 0]}},
                          "plain": {"count": 9, "life": 1, "speed": 2}}}}}


class OldClients(Release1Case):
    def watch_old(self, daemon, *arguments, name="old"):
        return Watcher(self, daemon.listen, "--digests", *arguments, name=name, program=self.old_detcord)

    def open_page(self, daemon):
        program = self.compile_old(Path(__file__).with_name("page.c"), "detcord")
        socket = self.keep(WebSocket(daemon)).socket
        socket.settimeout(None)
        page = subprocess.Popen([program], stdin=socket, stdout=subprocess.PIPE, text=True,
                                env={"LD_LIBRARY_PATH": str(self.old_libraries)})
        self.addCleanup(page.communicate)
        self.addCleanup(page.kill)
        return page

    def play_all(self, server, effects):
        for index, effect in enumerate(effects):
            later = [{}, dict(velocity=[4, 1, 0], color="#f80"), dict(to=[0, 1, 0])][index % 3]
            self.assertEqual(server.play(effect, [index % 10 * 8, 0.5, index // 10 * 8], **later)["op"], "ack")

    def wait_for_checks(self, daemon, names):
        """Until the daemon has found each client's check digest right, for a tick that is still to come."""
        tick = daemon.tick()
        wait_for(lambda: {client["name"] for client in daemon.matches()["default"]["clients"]
                          if client["checked_tick"] > tick} >= names, "check digests")

    def test_they_get_what_is_culled_for_others_and_nothing_that_is_withheld(self):
        daemon = self.start("--cull")
        server = self.join(daemon)
        secret = dict(withhold=True, only=["bob"])
        fire = server.play("campfire", [3, 0, 0], **secret)["handle"]
        tap = self.keep(wire.Tap(daemon.listen))
        old = Watcher(self, tap.address, "--camera", "0,0,0", name="old", program=self.old_detcord).wait_for_note()
        server.play("impact_metal", [1, 0, 0], **secret)
        server.ask(op="move", handle=fire, at=[4, 0, 0])
        far = server.play("impact_metal", [900, 0, 0])["handle"]
        self.wait_for_checks(daemon, {"old"})
        server.ask(op="end")
        self.assertEqual(old.finish()["desyncs"], 0)
        session = wire.Session(wire.enet_messages(tap.down))
        self.assertEqual([command["handle"] for command in session.history + session.commands], [far])
        self.assertEqual(session.hidden, [])

    @needs_nats
    def test_they_watch_through_a_relay(self):
        nats = ["--nats", self.keep(Nats()).url]
        origin, relay = self.start(*nats, "--cull"), self.start(*nats, "--relay", "--show-withheld")
        server = self.join(origin, producer="game")
        server.play("campfire", withhold=True, only=["old"])
        watchers = [self.watch_old(origin, name="player").wait_for_note(), self.watch_old(relay).wait_for_note()]
        server.play("sparks", [900, 0, 0], color="#20c040")
        server.play()
        self.wait_for_checks(relay, {"old"})
        server.ask(op="end")
        self.assertEqual([watcher.finish()["desyncs"] for watcher in watchers], [0, 0])
        self.assertEqual(*(watcher.lines()[-1] for watcher in watchers))

    def test_they_are_told_that_a_match_needs_tickets_and_stop_trying(self):
        daemon = self.start()
        self.join(daemon, tickets=True)
        self.assertNotEqual(self.watch_old(daemon).wait_for_note("needs a ticket").process.wait(), 0)
        daemon.wait_for_log("wrong_ticket")
        self.assertEqual(daemon.log().count("wrong_ticket"), 1)

    def test_they_get_every_trigger_and_never_desync_over_enet_and_the_websocket(self):
        catalog = self.dir / "later.json"
        catalog.write_text(json.dumps(LATER_CATALOG))
        effects = [effect["id"] for effect in json.loads(self.detcord("list", "--json", "--catalog", catalog).stdout)]
        daemon = self.start("--record", self.dir, "--catalog", catalog)
        server = self.join(daemon)
        server.ask(op="terrain", origin=[-8, -8], step=16, heights=[[0, 0.5, 1], [0.25, -1, 0], [1, 0, 2]])
        for event in LATER_EVENTS[:3]:
            server.ask(**event)
        early = self.watch_old(daemon).wait_for_note()
        new = Watcher(self, daemon.listen, "--digests", name="new").wait_for_note()
        page = self.open_page(daemon)
        self.assertEqual(page.stdout.readline(), "live\n")
        self.play_all(server, effects)
        time.sleep(0.2)
        late = self.watch_old(daemon, "--loss", 10, name="late").wait_for_note()
        for event in LATER_EVENTS[3:]:
            server.ask(**event)
        self.wait_for_checks(daemon, {"old", "new", "page", "late"})
        server.ask(op="end")

        for watcher, triggers in ((early, len(effects)), (new, len(effects)), (late, 0)):
            stats = watcher.finish()
            self.assertEqual([stats[name] for name in ("triggers", "joins", "desyncs")], [triggers, 1, 0])
        self.assertEqual(page.communicate(timeout=PATIENCE)[0], f"ended\ntriggers {len(effects)} joins 1 desyncs 0\n")
        self.assertTrue(late.lines() and set(late.lines()) <= set(early.lines()))
        daemon.stop()
        new.expect_replay("default.dcr")

    def test_a_match_on_an_old_pack_is_the_same_for_them_as_in_its_recording(self):
        self.old("bake", "-o", "old.dcp")
        daemon = self.start("--record", self.dir, "--catalog", self.dir / "old.dcp")
        watcher = self.watch_old(daemon).wait_for_note()
        server = self.join(daemon)
        watcher.wait_for_tick(server.play()["tick"] + 20)
        server.ask(op="end")
        self.assertEqual(watcher.finish()["packs_downloaded"], 0)
        daemon.stop()
        watcher.expect_replay("default.dcr")

    def test_oldest_protocol_refuses_them_with_the_reason(self):
        daemon = self.start("--oldest-protocol", 2)
        said = self.old("watch", daemon.listen, "--seconds", 5, status=3).stderr
        self.assertRegex(said, "wrong_version.*speaks protocol 1.*needs at least 2")
        self.assertEqual(self.open_page(daemon).stdout.readline(), "refused\n")
        Watcher(self, daemon.listen).wait_for_note()

    @unittest.skipUnless(test_lan.can_make_namespaces(), "skipped: network namespaces need root, iproute2 and nftables")
    def test_their_discovery_lists_todays_daemon(self):
        _, inside = test_lan.Lan.namespace(self)
        self.execute(*inside, "ip", "link", "set", "lo", "up")
        port = self.start("--lan", prefix=inside).listen.split(":")[1]
        found = self.execute(*inside, self.old_detcord, "discover", "127.0.0.1", "--port", port, "--seconds", 0.6)
        self.assertIn("default", found.stdout)


class OldDaemon(Release1Case):
    def test_todays_client_and_fire_work_with_it(self):
        daemon = self.start_old("--record", self.dir)
        server = self.join(daemon)
        server.play("fire")
        watcher = Watcher(self, daemon.listen, "--digests", "--camera", "0,2,30").wait_for_note()
        self.detcord("fire", "claymore", "3,0,1", "--direction", "1,0,0", "--to", daemon.ingest)
        watcher.wait_for_tick(server.play()["tick"] + 65)
        server.ask(op="end")
        stats = watcher.finish()
        self.assertEqual([stats[name] for name in ("triggers", "joins", "desyncs")], [2, 1, 0])
        daemon.stop()
        watcher.expect_replay("default.dcr", "--as", "watch")
        self.assert_replays_alike("default.dcr", "--as", "watch")
