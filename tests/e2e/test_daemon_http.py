"""detcordd's HTTP server, and who may do what."""

import itertools
import os
import re
import shutil
import struct
import subprocess
import unittest

from daemon import DaemonCase, connect, wait_for
from harness import ROOT


class WebSocket:
    def __init__(self, daemon, path="/ws", **headers):
        self.socket = connect(daemon.http)
        self.input = self.socket.makefile("rb")
        headers = {"Host": daemon.http, "Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Version": "13",
                   "Sec-WebSocket-Key": "ZGV0Y29yZCB0ZXN0IGtleQ==", **headers}
        lines = [f"GET {path} HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items()), "", ""]
        self.socket.sendall("\r\n".join(lines).encode())
        self.status = int(self.input.readline().split()[1])
        while self.input.readline().strip():
            pass

    def send(self, payload, opcode=2):
        size = bytes([0x80 | len(payload)]) if len(payload) < 126 else b"\xff" + struct.pack(">Q", len(payload))
        self.socket.sendall(bytes([0x80 | opcode]) + size + bytes(4) + payload)

    def read(self):
        """The opcode and the payload; a closed connection reads as a close frame."""
        head = self.input.read(2) or b"\x08\x00"
        size = head[1] if head[1] < 126 else int.from_bytes(self.input.read(2 if head[1] == 126 else 8), "big")
        return head[0] & 15, self.input.read(size)

    def close(self):
        self.input.close()
        self.socket.close()


class Routes(DaemonCase):
    def busy_daemon(self):
        daemon = self.start("--record", self.dir)
        server = self.join(daemon, match='a "b"', producer="x")
        server.play()
        server.play("m76")
        return daemon

    def test_health_the_page_and_unknown_paths(self):
        daemon = self.start()
        self.assertEqual(daemon.get("/healthz"), (200, b"ok\n"))
        self.assertEqual(daemon.get("/healthz", "HEAD"), (200, b""))
        self.assertEqual(daemon.get("/healthz", Upgrade="h2c", Connection="Upgrade"), (200, b"ok\n"))
        self.assertIn(b"<!doctype html", daemon.get("/")[1].lower())
        self.assertEqual([daemon.get("/none")[0], daemon.get("/healthz", "POST")[0]], [404, 405])

    @unittest.skipUnless(shutil.which("promtool"), "skipped: promtool is not on PATH")
    def test_promtool_accepts_the_metrics(self):
        done = subprocess.run(["promtool", "check", "metrics"], input=self.busy_daemon().get("/metrics")[1],
                              capture_output=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_metrics_count_what_happened_and_are_all_in_the_manual(self):
        daemon = self.busy_daemon()
        expected = {"detcord_events_total": 1, "detcord_requests_total": 2, "detcord_matches": 2,
                    'detcord_ingest_errors_total{code="unknown_effect"}': 1,
                    r'detcord_match_unreceived_requests{match="a \"b\""}': 2}
        self.assertEqual({name: daemon.metric(name) for name in expected}, expected)
        manual = (ROOT / "docs/daemon.md").read_text()
        for name in re.findall(r"# TYPE (?:detcord_)?(\w+)", daemon.get("/metrics")[1].decode()):
            self.assertRegex(manual, "`" + name.removesuffix("_total") + r"[`{_]")

    def test_the_list_shows_clients_and_the_limit_turns_one_away(self):
        daemon = self.start("--max-clients", 1)
        self.watch(daemon, "--name", "alice")
        client = wait_for(lambda: [c for c in daemon.matches()["default"]["clients"] if c["state"] == "live"])[0]
        self.assertEqual([client["name"], client["desyncs"]], ["alice", 0])
        self.assertTrue(0 <= client["loss"] <= 1 and client["rtt_ms"] >= 0)
        self.watch(daemon)
        wait_for(lambda: daemon.metric('detcord_client_refusals_total{reason="too_many_clients"}'))

    def test_connections_past_the_limit_get_503_until_one_leaves(self):
        daemon = self.start("--max-http-connections", 1)
        first = WebSocket(daemon)
        with connect(daemon.http) as second:
            self.assertIn(b" 503 ", second.recv(100))
        first.close()

        def is_served():
            try:
                return daemon.get("/healthz")[0] == 200
            except ConnectionError:
                return False
        wait_for(is_served)

    def test_a_websocket_reaches_the_replication_and_bad_messages_close_it(self):
        daemon = self.start()
        nonsense, text, large, open_at_exit = (self.keep(WebSocket(daemon)) for _ in range(4))
        nonsense.send(b"\xff\xff")
        self.assertEqual([nonsense.read()[0], nonsense.read()[0]], [2, 8])
        self.assertEqual(daemon.metric('detcord_client_refusals_total{reason="bad_message"}'), 1)
        text.send(b"hello", opcode=1)
        self.assertEqual(text.read(), (8, struct.pack(">H", 1003)))
        large.send(bytes(65537))
        self.assertEqual(large.read(), (8, struct.pack(">H", 1009)))
        self.assertEqual(open_at_exit.status, 101)
        daemon.stop()

    def test_a_client_with_a_wrong_check_digest_is_named_in_the_log_metrics_and_recording(self):
        daemon = self.start("--record", self.dir)
        arithmetic = int(re.search("[0-9a-f]{16}", self.detcord("selftest").stdout)[0], 16)
        page = self.keep(WebSocket(daemon))
        page.send(b"\x01DCRD\x01" + struct.pack("<QQ", arithmetic, 0) + b"\x00\x07default\x05wrong")
        kind, epoch = page.read()[1][:2]
        self.assertEqual(kind, 6)
        serials = itertools.count(1)

        def is_caught():
            tick = daemon.tick() // 60 * 60
            status = struct.pack("<BBH", 3, epoch, next(serials)) + bytes(13)
            page.send(status + bytes([tick & 127 | 128, tick >> 7] if tick > 127 else [tick]) + bytes(8))
            return daemon.metric('detcord_client_desync_tick{match="default",client="wrong"}')
        tick = int(wait_for(is_caught))
        daemon.stop()
        self.assertRegex(daemon.log(), f'desync: client "wrong".* at tick {tick},')
        self.assertRegex(self.detcord("events", "default.dcr").stdout, "desync.*wrong")


class Access(DaemonCase):
    def test_another_sites_page_is_refused_by_origin_and_by_host(self):
        daemon = self.start("--http-origin", "https://qa.example")
        statuses = {f"http://{daemon.http}": 101, "https://qa.example": 101, "http://other.example": 403, "null": 403,
                    f"http://{daemon.http}.other.example": 403}
        self.assertEqual({origin: self.keep(WebSocket(daemon, Origin=origin)).status for origin in statuses}, statuses)
        self.assertEqual(self.keep(WebSocket(daemon, Host="other.example", Origin="http://other.example")).status, 403)
        self.assertEqual([daemon.get("/metrics", Host=host)[0] for host in ("other.example", "localhost:1", "[::1]:1")],
                         [403, 200, 200])
        self.assertEqual(daemon.metric('detcord_http_refusals_total{reason="bad_origin"}'), 3)

    def test_with_a_token_only_health_and_the_page_are_open(self):
        daemon = self.start(env={"DETCORD_TOKEN": "sesame"})
        paths = {"/healthz": 200, "/": 200, "/metrics": 401, "/api/status": 401, "/metrics?token=sesam": 401,
                 "/metrics?token=": 401, "/metrics?a=b&token=sesame": 200}
        self.assertEqual({path: daemon.get(path)[0] for path in paths}, paths)
        self.assertEqual(daemon.get("/metrics", Authorization="Bearer sesame", Host="games.example")[0], 200)
        sockets = [self.keep(WebSocket(daemon, path)) for path in ("/ws", "/ws?token=sesame")]
        self.assertEqual([socket.status for socket in sockets], [401, 101])

    def test_the_http_token_cannot_fire_events(self):
        daemon = self.start(env={"DETCORD_TOKEN": "fire", "DETCORD_HTTP_TOKEN": "look"})
        self.assertEqual([daemon.get("/metrics?token=" + token)[0] for token in ("look", "fire")], [200, 401])
        self.assert_error(self.join(daemon, token="look").welcome, "unauthorized")

    def test_ingest_needs_the_token_first_and_three_wrong_ones_end_it(self):
        (self.dir / "token").write_bytes("\ufeffsésame\r\n".encode())
        daemon = self.start("--token-file", self.dir / "token")
        server = self.join(daemon)
        self.assert_error(server.play(), "unauthorized")
        for token in (None, "sesame", "sésame "):
            self.assert_error(server.ask(op="hello", match="m", token=token), "unauthorized")
        self.assertIsNone(server.read())
        self.assertEqual(list(daemon.matches(Authorization="Bearer sésame".encode())), ["default"])
        self.assertEqual(self.join(daemon, token="sésame").play()["handle"], 1)

    def test_a_connection_that_never_gives_the_token_is_closed(self):
        server = self.join(self.start("--stall-seconds", 0.05, env={"DETCORD_TOKEN": "sesame"}))
        self.assert_error(server.read(), "unauthorized")
        self.assertIsNone(server.read())

    def test_a_websocket_is_no_way_round_the_join_secret(self):
        daemon = self.start(env={"DETCORD_JOIN_SECRET": "hush"})
        self.assertEqual(self.keep(WebSocket(daemon)).read()[0], 8)

    def test_secrets_reach_no_log_recording_or_page(self):
        secrets = {"DETCORD_TOKEN": "secret-one", "DETCORD_JOIN_SECRET": "secret-two"}
        daemon = self.start("--record", self.dir / "r", "--log-level", "debug", env=secrets)
        server = self.join(daemon, producer="a", token="secret-one")
        server.play()
        server.ask(op="hello", token="secret-wrong")
        server.ask(op="secret-one")
        self.watch(daemon, env={**os.environ, "DETCORD_JOIN_SECRET": "secret-wrong"})
        daemon.wait_for_log("wrong_secret")
        wait_for(self.watch(daemon, env={**os.environ, **secrets}).digests)
        pages = b"".join(daemon.get(path + "?token=secret-one")[1] for path in ("/metrics", "/api/status", "/none"))
        daemon.stop()
        self.assertNotIn(b"secret-", pages + daemon.log().encode() + (self.dir / "r/default.dcr").read_bytes())
