"""Real clients of a real daemon, over loopback."""

import contextlib
import select
import signal
import socket
import threading
import time

from daemon import Daemon, wait_for
from harness import SHARED, Case, json_lines, needs_shared
from watcher import Watcher

CAMERA = ("--camera", "12,2,9")


def skirmish(server, count=12):
    """Returns the last tick."""
    for i in range(count):
        ack = server.play(["m67", "impact_metal", "fire", "molotov"][i % 4], at=[i * 7 % 50, 0.1, i % 3])
        time.sleep(0.01)
    return ack["tick"]


class FaultyRouter(threading.Thread):
    """Carries one client's datagrams on loopback. Once `faulty`, it clears a bit in any run of ones on the way down."""

    def __init__(self, case, daemon):
        super().__init__(daemon=True)
        self.faulty = self.closing = False
        self.down, self.up = (case.enterContext(socket.socket(type=socket.SOCK_DGRAM)) for _ in range(2))
        self.down.bind(("127.0.0.1", 0))
        self.up.connect(("127.0.0.1", int(daemon.listen.split(":")[1])))
        self.address = "%s:%d" % self.down.getsockname()
        self.start()

    def run(self):
        client = None
        while not self.closing:
            for ready in select.select([self.down, self.up], [], [], 0.05)[0]:
                data, sender = ready.recvfrom(65536)
                if ready is self.down:
                    client = sender
                    self.up.send(data)
                else:
                    damaged = data.replace(b"\xff\xff\xff", b"\xff\xfe\xff")
                    self.down.sendto(damaged if self.faulty else data, client)

    def close(self):
        self.closing = True
        self.join()


class Agreement(Case):
    @needs_shared
    def test_each_trace_reaches_clients_on_different_kernels_with_the_replays_digests(self):
        kernels = self.detcord("kernels").stdout.split()
        views = [(), CAMERA, ("--camera", "-30,5,0", "--profile", "low", "--layers-off", "shock")]
        with Daemon("--record", self.dir) as daemon:
            for trace in sorted((SHARED / "traces").glob("*.jsonl")):
                with self.subTest(trace.stem), daemon.producer(match=trace.stem) as server:
                    watchers = [Watcher(self, daemon.listen, "--match", trace.stem, "--digests", "--kernel",
                                        kernels[-i], *view, name=f"{trace.stem}-{i}") for i, view in enumerate(views)]
                    for watcher in watchers:
                        watcher.wait_for_note()
                    self.detcord("send", trace, "--to", daemon.ingest, "--match", trace.stem, "--speed", 900)
                    server.ask(op="end")
                    for watcher, view in zip(watchers, views):
                        stats = watcher.finish()
                        self.assertEqual(stats["triggers"], len(trace.read_text().splitlines()))
                        self.assertEqual(stats["desyncs"], 0)
                        self.assertLess(stats["stream_bytes"], 8 * stats["triggers"])
                        watcher.expect_replay(f"{trace.stem}.dcr", *view)

    def test_a_resident_a_lossy_client_and_a_late_joiner_agree_with_the_replay(self):
        with Daemon("--record", self.dir) as daemon, daemon.producer() as server:
            resident = Watcher(self, daemon.listen, "--digests", *CAMERA, name="resident")
            lossy = Watcher(self, daemon.listen, "--digests", "--loss", 20, name="lossy")
            resident.wait_for_note()
            lossy.wait_for_note()
            last = skirmish(server)
            resident.wait_for_tick(last + 5)
            late = Watcher(self, daemon.listen, "--digests", *CAMERA, name="late").wait_for_note()
            skirmish(server)
            server.ask(op="end")
            self.assertEqual([watcher.finish()["ended"] for watcher in (resident, lossy, late)], [True] * 3)
        seen = resident.expect_replay("default.dcr", *CAMERA)
        self.assertGreater(len({line.split()[1] for line in seen}), 10)
        self.assertGreater(int(late.expect_replay("default.dcr", *CAMERA)[0].split()[0]), last)
        self.assertNotEqual(lossy.expect_replay("default.dcr")[-1], seen[-1])

    def test_a_client_carries_on_when_the_daemon_is_killed_and_started_again(self):
        with Daemon("--record", self.dir) as daemon, daemon.producer() as server:
            watcher = Watcher(self, daemon.listen, "--digests", "--notices", *CAMERA).wait_for_note()
            skirmish(server, 4)
            wait_for(lambda: sum('"started"' in line for line in watcher.lines()) == 4, "the effects to start")
            daemon.kill()
        with Daemon("--record", self.dir, listen=daemon.listen) as daemon, daemon.producer() as server:
            watcher.wait_for_note("joined again")
            skirmish(server, 4)
            server.ask(op="end")
            watcher.finish()
        notices = json_lines("\n".join(line for line in watcher.lines() if line.startswith("{")))
        self.assertEqual([notice["handle"] for notice in notices if notice["notice"] == "started"], list(range(1, 9)))
        digests = [line for line in watcher.lines() if not line.startswith("{")]
        replayed = self.detcord("replay", "default.dcr", "--digests", *CAMERA).stdout.splitlines()
        self.assertEqual(digests[-1], replayed[-1])

    def test_after_a_crash_the_clients_have_left_and_their_numbers_are_not_given_again(self):
        for name in ("ann", "bob"):
            with Daemon("--record", self.dir) as daemon, daemon.producer() as server:
                watcher = Watcher(self, daemon.listen, name=name).wait_for_note()
                server.play()
                daemon.kill()
                watcher.process.kill()
        moments = json_lines(self.detcord("events", "default.dcr", "--all").stdout)
        self.assertEqual([(moment["op"], moment["client"]) for moment in moments if "client" in moment],
                         [("client_joined", 1), ("client_left", 1), ("client_joined", 2)])

    def test_a_client_that_is_frozen_for_a_while_misses_no_tick(self):
        with Daemon("--record", self.dir) as daemon, daemon.producer() as server:
            watcher = Watcher(self, daemon.listen, "--digests").wait_for_note()
            watcher.process.send_signal(signal.SIGSTOP)
            skirmish(server)
            wait_for(lambda: '"stalled"' in daemon.get("/api/status")[1].decode(), "the daemon to see the stall")
            server.ask(op="end")
            watcher.process.send_signal(signal.SIGCONT)
            self.assertEqual(watcher.finish()["triggers"], 12)
        watcher.expect_replay("default.dcr")

    def test_a_client_that_is_there_before_the_hello_with_the_seed_sees_no_tick_twice(self):
        with Daemon("--record", self.dir) as daemon:
            watcher = Watcher(self, daemon.listen, "--digests")
            watcher.wait_for_tick(30)
            with daemon.producer(seed=42) as server:
                tick = server.play()["tick"]
                watcher.wait_for_note("joined again").wait_for_tick(tick + 30)
                server.ask(op="end")
                watcher.finish()
        replayed = self.detcord("replay", "default.dcr", "--digests").stdout.splitlines()
        self.assertEqual(len(set(watcher.lines())), len(watcher.lines()))
        self.assertLessEqual(set(watcher.lines()), set(replayed))

    def test_a_client_that_is_frozen_for_longer_than_it_would_wait_comes_back(self):
        with Daemon("--client-timeout-seconds", 1) as daemon:
            watcher = Watcher(self, daemon.listen, "--wait", 3).wait_for_note()
            watcher.process.send_signal(signal.SIGSTOP)
            time.sleep(3)
            wait_for(lambda: daemon.metric("detcord_net_timeouts_total"), "the daemon to drop it")
            watcher.process.send_signal(signal.SIGCONT)
            watcher.wait_for_note("joined again")

    def test_another_catalogue_is_downloaded_and_the_built_in_one_is_not(self):
        patch = self.dir / "patch.json"
        patch.write_text('{"effects": {"m67": {"explosion": {"shrapnel": {"count": 7}}}}}')
        with Daemon("--record", self.dir, "--catalog", patch) as daemon, daemon.producer() as server:
            lacks = Watcher(self, daemon.listen, "--digests", name="lacks")
            has = Watcher(self, daemon.listen, "--digests", "--catalog", patch, name="has")
            lacks.wait_for_note()
            has.wait_for_note()
            lacks.wait_for_tick(server.play()["tick"] + 3)
            server.ask(op="end")
            self.assertEqual([lacks.finish()["packs_downloaded"], has.finish()["packs_downloaded"]], [1, 0])
        lacks.expect_replay("default.dcr")


class Usage(Case):
    def test_seconds_ends_it_and_the_built_in_pack_is_not_downloaded(self):
        with Daemon() as daemon:
            watcher = Watcher(self, daemon.listen, "--seconds", 1.5)
            stats = watcher.finish()
        self.assertEqual((stats["triggers"], stats["packs_downloaded"], stats["ended"]), (0, 0, False))
        self.assertGreater(stats["wire_bytes"], stats["join_bytes"])

    def test_record_writes_a_sound_clip_of_what_it_saw_and_keep_shortens_it(self):
        with Daemon("--record", self.dir) as daemon, daemon.producer() as server:
            whole = Watcher(self, daemon.listen, "--digests", "--record", self.dir / "whole.dcr", *CAMERA, name="zoë")
            short = Watcher(self, daemon.listen, "--record", self.dir / "short.dcr", "--keep", 0.25, name="short")
            whole.wait_for_note()
            short.wait_for_note()
            whole.wait_for_tick(skirmish(server) + 30)
            server.ask(op="end")
            whole.finish()
            short.finish()
        self.assertEqual(self.detcord("replay", "whole.dcr", "--digests", "--as", "zoë").stdout.splitlines(),
                         whole.lines())
        self.assertEqual(len(self.detcord("replay", "short.dcr", "--digests").stdout.splitlines()), 15)
        self.detcord("verify", "whole.dcr")
        self.detcord("diff", "default.dcr", "whole.dcr", "--as", "zoë")

    def test_save_desync_writes_the_wrong_state_and_diff_names_what_was_wrong(self):
        with Daemon("--record", self.dir) as daemon, daemon.producer() as server:
            with contextlib.closing(FaultyRouter(self, daemon)) as router:
                wrong = Watcher(self, router.address, "--save-desync", self.dir / "wrong.dcr", name="ann")
                right = Watcher(self, daemon.listen, "--save-desync", self.dir / "right.dcr", name="bob")
                wrong.wait_for_note()
                right.wait_for_note()
                router.faulty = True
                server.play("campfire", seed=0xFFFFFFFF)
                daemon.wait_for_log('desync: client "ann"')
                router.faulty = False
                wrong.wait_for_note("the wrong state is in")
                server.ask(op="end")
                self.assertGreaterEqual(wrong.finish()["desyncs"], 1)
            self.assertEqual(right.finish()["desyncs"], 0)
            daemon.wait_for_log("it differs in")
            self.assertRegex(daemon.log(), "it differs in effects.*build .*kernel ")
        self.assertFalse((self.dir / "right.dcr").exists())
        difference = self.detcord("diff", "default.dcr", "wrong.dcr", status=1).stdout
        self.assertRegex(difference, "field seed\n.*: 4294967295\n")

    def test_only_and_except_go_by_the_clients_name(self):
        with Daemon() as daemon, daemon.producer() as server:
            watchers = [Watcher(self, daemon.listen, "--notices", name=name) for name in ("zoë", "bob")]
            for watcher in watchers:
                watcher.wait_for_note()
            server.play("fire", only=["zoë"])
            server.play("fire", **{"except": ["zoë"]})
            server.ask(op="ping")
            wait_for(lambda: all(len(watcher.lines()) >= 2 for watcher in watchers), "the notices")
            for watcher, hidden in zip(watchers, ([False, True], [True, False])):
                watcher.finish(interrupt=True)
                notices = json_lines(watcher.out.read_text())
                self.assertEqual([notice["hidden"] for notice in notices if notice["notice"] == "started"], hidden)

    def test_the_join_secret_is_needed_and_never_shown(self):
        secret = self.dir / "secret"
        secret.write_bytes(b"\xef\xbb\xbfopen sesame\r\n")
        with Daemon(env={"DETCORD_JOIN_SECRET": "open sesame"}) as daemon:
            wrong = Watcher(self, daemon.listen, name="wrong", env={"DETCORD_JOIN_SECRET": "open barley"})
            right = Watcher(self, daemon.listen, "--secret-file", secret, name="right")
            wrong.finish(status=3)
            self.assertIn("wrong_secret", wrong.err.read_text())
            right.wait_for_note().finish(interrupt=True)
            daemon.wait_for_log("wrong_secret")
            self.assertIn("wrong_secret", daemon.log())
            self.assertNotIn("sesame", daemon.log())

    def test_it_waits_for_a_match_to_be_made(self):
        with Daemon() as daemon:
            watcher = Watcher(self, daemon.listen, "--match", "later")
            daemon.wait_for_log("unknown_match")
            with daemon.producer(match="later") as server:
                watcher.wait_for_note()
                server.ask(op="end")
                self.assertTrue(watcher.finish()["ended"])

    def test_no_daemon_is_status_3_and_a_bad_address_is_2(self):
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as silent:
            silent.bind(("127.0.0.1", 0))
            address = "%s:%d" % silent.getsockname()
            self.assertIn(f"{address} does not answer", self.detcord("watch", address, "--wait", 0.2, status=3).stderr)
        self.assertIn("HOST:PORT", self.detcord("watch", "127.0.0.1:port", status=2).stderr)
