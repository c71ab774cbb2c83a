"""Recordings and real clients."""

import re
import subprocess

from daemon import PATIENCE, DaemonCase, read_digests, wait_for
from harness import DETCORD

BATTLE = [{"t": 0, "op": "play", "effect": "fire", "at": [3, 0, 0]},
          *({"t": second / 2, "op": "play", "effect": "m67", "at": [second * 9, 0.1, 0]} for second in range(1, 8))]


class Live(DaemonCase):
    def serve(self, *arguments):
        process = subprocess.Popen([DETCORD, "serve-replay", *map(str, arguments)], cwd=self.dir,
                                   stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def serve_and_watch(self, span, view):
        self.detcord("sim", self.write_script(BATTLE), "-o", "a.dcr")
        server = self.serve("a.dcr", "--listen", "127.0.0.1:0", "--speed", 20, *span)
        address = re.fullmatch(r"listening on (\S+)\n", server.stdout.readline())[1]
        seen = read_digests(self.detcord("watch", address, "--digests", *view).stdout)
        self.assertEqual(server.wait(PATIENCE), 0)
        self.assertEqual(server.stdout.read(), "")
        played = read_digests(self.detcord("replay", "a.dcr", "--digests", *span, *view).stdout)
        self.assertEqual({tick: seen.get(tick) for tick in played}, played)

    def test_a_served_recording_reaches_a_client_tick_for_tick(self):
        self.serve_and_watch([], [])

    def test_a_served_span_is_banded_from_the_clients_own_camera(self):
        self.serve_and_watch(["--from", "2.2s", "--to", "5s"], ["--camera", "-80,2,0"])

    def test_as_shows_what_each_client_of_a_daemon_saw(self):
        cameras = {"alice": "0,2,0", "bob": "300,2,0"}
        daemon = self.start("--record", self.dir)
        server = self.join(daemon)
        server.play("fire")
        clients = {name: self.watch(daemon, "--name", name, "--camera", camera) for name, camera in cameras.items()}
        wait_for(lambda: all(client.digests() for client in clients.values()), "the clients to join")
        last = server.play("m67")["tick"] + 20
        wait_for(lambda: all(last in client.digests() for client in clients.values()), "the explosion")
        daemon.stop()
        played = {name: read_digests(self.detcord("replay", "default.dcr", "--digests", "--as", name).stdout)
                  for name in cameras}
        for name in cameras:
            self.assertLessEqual(clients[name].digests().items(), played[name].items())
        self.assertNotEqual(played["alice"][last], played["bob"][last])
        self.detcord("diff", "default.dcr", "default.dcr", "--as", "alice", "--as", "bob", status=1)
        self.assertIn('"alice" joined', self.detcord("info", "default.dcr").stdout)
        self.detcord("verify", "default.dcr")
