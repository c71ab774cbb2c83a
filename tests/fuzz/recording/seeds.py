#!/usr/bin/env python3
"""seeds.py OUTDIR: small recordings, finished, unfinished and clipped."""

import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "fixtures"))
sys.dont_write_bytecode = True
from make_format1 import DETCORD, make_small_recording, skirmish  # noqa: E402

out = Path(sys.argv[1])
out.mkdir(parents=True, exist_ok=True)
with tempfile.TemporaryDirectory() as scratch:
    make_small_recording(scratch, skirmish(5), out / "whole.dcr")
(out / "unfinished.dcr").write_bytes((out / "whole.dcr").read_bytes()[:-1])
subprocess.run([DETCORD, "cut", out / "whole.dcr", "--from", "185", "-o", out / "clip.dcr"], check=True)
