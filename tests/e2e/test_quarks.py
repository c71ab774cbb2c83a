"""Runs effects in the real three.quarks and, imported, in detcord, and compares their particles over time.

The bounds, which docs/importing.md repeats:
- counts agree within 3%, plus three ticks of births (a quarks particle comes a step late and goes a step early);
- a mean agrees within 4.5 standard errors, plus 3% of the quantity's size;
- a spread (standard deviation) agrees within 12%, plus 2 standard errors and the same 3%.
Noise and turbulence are other functions than theirs, so for them those last 3% are 40%.
"""

import json
import math
import shutil
import subprocess
import unittest
from collections import defaultdict

from harness import ROOT, Case, json_lines

QUARKS = ROOT / "tests" / "quarks"
STEPS = (20, 45, 80)
QUANTITIES = {"position": (0, 1, 2), "velocity": (3, 4, 5), "size": (6,), "colour": (7, 8, 9, 10)}
OTHER_FUNCTIONS = {"noise", "turbulence"}
REPORTED = OTHER_FUNCTIONS | {"change_direction"}


def summarise(rows):
    columns = list(zip(*rows))
    mean = [sum(column) / len(rows) for column in columns]
    spread = [math.sqrt(sum((x - m) ** 2 for x in column) / len(rows)) for column, m in zip(columns, mean)]
    return {"count": len(rows), "mean": mean, "spread": spread}


def differences(ours, theirs, rough):
    if abs(ours["count"] - theirs["count"]) > 0.03 * theirs["count"] + 3 * theirs["newborn"]:
        yield f"count {ours['count']}, not {theirs['count']}"
    if not ours["count"] or not theirs["count"]:
        return
    for quantity, columns in QUANTITIES.items():
        size = max(math.hypot(theirs["mean"][i], theirs["spread"][i]) for i in columns)
        slack = (0.4 if rough else 0.03) * size + 1e-4
        for i in columns:
            error = math.sqrt(ours["spread"][i] ** 2 / ours["count"] + theirs["spread"][i] ** 2 / theirs["count"])
            for what, bound in ("mean", 4.5 * error), ("spread", 0.12 * theirs["spread"][i] + 2 * error):
                if abs(ours[what][i] - theirs[what][i]) > bound + slack:
                    yield f"{what} {quantity}[{i - columns[0]}] {ours[what][i]:.3f}, not {theirs[what][i]:.3f}"


@unittest.skipUnless(shutil.which("node") and (QUARKS / "node_modules").is_dir(),
                     "skipped: run `npm ci --prefix tests/quarks` to compare with three.quarks")
class AgainstThreeQuarks(Case):
    def record(self, names):
        effects = {}
        for name in names:
            self.detcord("import", f"{name}.json", "-o", "one.json", "--name", f"q_{name}",
                         *([] if name in REPORTED else ["--strict"]))
            for part, items in json.loads((self.dir / "one.json").read_text()).items():
                effects.setdefault(part, {}).update(items)
        (self.dir / "all.json").write_text(json.dumps(effects))
        plays = [{"t": 0, "op": "play", "effect": f"q_{name}", "at": [0, 0, 0]} for name in names]
        stops = [{"t": 2, "op": "stop", "handle": handle + 1} for handle in range(len(names))]
        self.detcord("sim", self.write_script(plays + stops), "-o", "all.dcr", "--catalog", "all.json", "--seed", 1)

    def particles(self, step):
        """A quarks particle moves in the step of its birth, and ours from the next: tick N matches N steps."""
        rows = defaultdict(list)
        for each in json_lines(self.detcord("dump", "all.dcr", "--tick", step, "--profile", "unlimited").stdout):
            rows[each["handle"], each["emitter"]].append([*each["at"], *each["velocity"], each["size"], *each["color"]])
        return rows

    def test_each_shape_and_behaviour_gives_the_same_particles_over_time(self):
        done = subprocess.run(["node", QUARKS / "reference.mjs", self.dir, *map(str, STEPS)], capture_output=True,
                              text=True, timeout=200, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        reference = json.loads(done.stdout.splitlines()[-1])
        self.record(list(reference))
        found = []
        for step in STEPS:
            rows = self.particles(step)
            for handle, (name, moments) in enumerate(reference.items(), 1):
                for emitter, theirs in moments[str(step)].items():
                    ours = summarise(rows[handle, emitter])
                    found += [f"{name}, {emitter}, step {step}: {text}"
                              for text in differences(ours, theirs, name in OTHER_FUNCTIONS)]
        for name, moments in reference.items():
            self.assertGreater(max(each["count"] for moment in moments.values() for each in moment.values()), 400, name)
        self.assertFalse(found, "\n" + "\n".join(found))
