"""Runs the built programs as a user would."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("DETCORD_BUILD", ROOT / "build"))
SHARED = ROOT.parent / "shared"
DETCORD = BUILD / "bin" / "detcord"
DETCORDD = BUILD / "bin" / "detcordd"
PUBLIC_HEADERS = sorted(path for room in ("lib", "client/include") for path in (ROOT / room).glob("**/detcord/*.h"))
INCLUDE_FLAGS = sorted({f"-I{header.parents[1]}" for header in PUBLIC_HEADERS})

needs_shared = unittest.skipUnless(SHARED.is_dir(), "skipped: there is no ../shared")


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


class Case(unittest.TestCase):
    """Gives each test an empty folder, self.dir."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="detcord-")
        self.addCleanup(folder.cleanup)
        self.dir = Path(folder.name)

    def detcord(self, *arguments, status=0, timeout=120, **options):
        """Runs the CLI in self.dir and checks its exit status."""
        done = subprocess.run([DETCORD, *map(str, arguments)], cwd=self.dir, capture_output=True, text=True,
                              timeout=timeout, check=False, **options)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def write_script(self, events, name="script.jsonl"):
        path = self.dir / name
        path.write_text("".join(json.dumps(event) + "\n" for event in events))
        return path
