"""The SDL client and the Python game server."""

import os
import struct
import subprocess
import sys
import unittest

from daemon import PATIENCE, DaemonCase
from harness import BUILD, ROOT

SDL_CLIENT = BUILD / "bin" / "sdl_client"
WIDTH = 960


def flame_columns(path):
    """The column of each pixel that is bright and warm. The background and the ground are cold."""
    data = path.read_bytes()
    start, bits = struct.unpack_from("<I14xH", data, 10)
    blues, _, reds = (data[start + channel::bits // 8] for channel in range(3))
    return [index % WIDTH for index, (red, blue) in enumerate(zip(reds, blues)) if red > 180 and red > blue + 40]


@unittest.skipUnless(SDL_CLIENT.exists(), "skipped: there is no SDL2")
class SdlClient(DaemonCase):
    def run_client(self, *arguments):
        return subprocess.run([SDL_CLIENT, *map(str, arguments)], cwd=self.dir, capture_output=True, text=True,
                              env={**os.environ, "SDL_VIDEODRIVER": "dummy"}, timeout=PATIENCE, check=False)

    def flames(self, source, tick):
        done = self.run_client(source, tick, "seen.bmp")
        self.assertEqual(done.returncode, 0, done.stderr)
        return flame_columns(self.dir / "seen.bmp")

    def assert_flames_at(self, columns, x):
        pixels_per_metre = 579 / 14.8  # 540 pixels over 50 degrees, at the camera's distance from the line z = 0
        self.assertGreater(len(columns), 200)
        self.assertAlmostEqual(sum(columns) / len(columns), WIDTH / 2 + x * pixels_per_metre, delta=30)

    def test_a_recording_shows_its_blast_at_the_right_time_and_place(self):
        script = self.write_script([{"t": 0.1, "op": "play", "effect": "c4", "at": [-5, 0.1, 0]}])
        self.detcord("sim", script, "-o", "blast.dcr", "--seed", 1)
        self.assertEqual(self.flames("blast.dcr", 5), [])
        self.assert_flames_at(self.flames("blast.dcr", 16), -5)

    def test_a_live_match_shows_a_fire_that_was_lit_before_it_joined(self):
        daemon = self.start("--seed", 1)
        ack = self.join(daemon).play("fire", (4, 0, 0), values={"radius": 1, "life": 100})
        self.assert_flames_at(self.flames(daemon.listen, ack["tick"] + 60), 4)

    def test_a_missing_recording_is_named(self):
        done = self.run_client("absent.dcr")
        self.assertEqual(done.returncode, 1)
        self.assertIn("absent.dcr", done.stderr)


class PythonServer(DaemonCase):
    def test_it_digs_and_hurts_by_the_grenades_figures(self):
        printed = subprocess.check_output([sys.executable, "-I", "-S", ROOT / "examples/game_server.py",
                                           self.start().ingest], text=True, timeout=PATIENCE)
        self.assertEqual(printed.splitlines(),
                         ["dig 0.25 m deep and 0.9 m round [0, 0, 0]", "near loses 100% after 9 ms",
                          "middle loses 50% after 29 ms", "far loses 0% after 59 ms"])
