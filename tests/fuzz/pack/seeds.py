"""Writes a pack for each of the golden recipes, without its checksum."""

import json
import os
import subprocess
import sys
from pathlib import Path

out = Path(sys.argv[1])
text = (Path(__file__).parents[2] / "golden" / "features.json").read_text()
for name, recipe in json.loads(text[text.index("{"):])["effects"].items():
    source, pack = out / f"{name}.json", out / name
    source.write_text(json.dumps({"effects": {name: recipe}}))
    subprocess.run([Path(os.environ["DETCORD_BUILD"], "bin", "detcord"), "bake", "--alone", source, "-o", pack],
                   check=True, capture_output=True)
    source.unlink()
    pack.write_bytes(pack.read_bytes()[:-8])
