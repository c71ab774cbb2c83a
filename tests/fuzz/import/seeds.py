"""Writes starting inputs: the example, a table, and a small effect for each shape, geometry and behaviour."""

import itertools
import json
import shutil
import sys
from pathlib import Path

OUT = Path(sys.argv[1])
OUT.mkdir(parents=True, exist_ok=True)
shutil.copy(Path(__file__).resolve().parents[3] / "examples" / "quarks-flare.json", OUT)

RANGE = {"type": "IntervalValue", "a": 1, "b": 2}
CURVE = {"type": "PiecewiseBezier", "functions": [{"start": 0, "function": {"p0": 1, "p1": 2, "p2": 0, "p3": 0}}]}
BAND = {"type": "RandomBetweenCurves", "curve1": CURVE, "curve2": 3}
AXES = {"type": "Vector3Function", "x": RANGE, "y": CURVE, "z": 1}
EULER = {"type": "Euler", "angleX": RANGE, "angleY": 1, "eulerOrder": "ZXY"}
GRADIENT = {"type": "Gradient", "color": {"keys": [{"pos": 0.5, "value": {"r": 1, "g": 0, "b": 0}}]},
            "alpha": {"keys": [{"pos": 0, "value": 1}, {"pos": 1, "value": 0}]}}
BEHAVIORS = {
    "ForceOverLife": {"x": BAND, "y": 1, "space": "local"}, "ApplyForce": {"direction": [1, 0, 1], "magnitude": 2},
    "OrbitOverLife": {"orbitSpeed": CURVE}, "VelocityOverLife": {"linearX": CURVE, "orbitalY": 1, "orbitalZ": 2},
    "GravityForce": {"center": [0, 1, 0], "magnitude": 3}, "LimitSpeedOverLife": {"speed": AXES, "dampen": 0.5},
    "SpeedOverLife": {"speed": BAND}, "Noise": {"frequency": 1, "power": RANGE}, "TurbulenceField": {"octaves": 2},
    "ChangeEmitDirection": {"angle": 1}, "InheritVelocity": {"multiplier": 1}, "ApplyCollision": {"bounce": 0.5},
    "ColorOverLife": {"color": GRADIENT}, "ColorBySpeed": {"color": GRADIENT, "speedRange": RANGE},
    "SizeOverLife": {"size": AXES}, "SizeBySpeed": {"size": CURVE}, "RotationOverLife": {"angularVelocity": CURVE},
    "RotationBySpeed": {"angularVelocity": CURVE}, "Rotation3DOverLife": {"angularVelocity": EULER},
    "FrameOverLife": {"frame": CURVE}, "WidthOverLength": {"width": CURVE},
}
SHAPES = "point sphere hemisphere circle cone donut rectangle box edge grid mesh_surface".split()
GEOMETRIES = [{"type": f"{name}Geometry", "radius": 1} for name in "Box Sphere Cone Ring Torus Octahedron".split()] + [
    {"positions": [0, 0, 0, 1, 0, 0, 0, 1, 0], "indices": [0, 1, 2]},
    {"data": {"attributes": {"position": {"data": "b", "offset": 0}}, "arrayBuffers": {"w": [1065353216, 0, 0, 0] * 3},
              "interleavedBuffers": {"b": {"buffer": "w", "stride": 4}}}}]

for index, (kind, shape, geometry) in enumerate(zip(BEHAVIORS, itertools.cycle(SHAPES), itertools.cycle(GEOMETRIES))):
    system = {"duration": 0.2, "startLife": 0.2, "startSpeed": RANGE, "startRotation": EULER, "renderMode": index % 4,
              "uTileCount": 2, "maxParticles": 9, "instancingGeometry": "g",
              "shape": {"type": shape, "mesh": "g", "arc": 2, "mode": index % 4, "transform": {"scale": [1, 2, 1]}},
              "emissionBursts": [{"time": 0, "count": RANGE, "cycle": 2}],
              "behaviors": [{"type": kind, **BEHAVIORS[kind]}]}
    root = {"uuid": "e", "rotation": [1, 0, 0, "XYZ"], "scale": [1, -1, 2], "ps": system,
            "animationData": [{"type": "ps", "targetUUID": "e", "startTime": 0.1, "duration": 0.3}]}
    (OUT / f"{kind}.json").write_text(json.dumps(
        {"metadata": {"quarksFormat": index % 4}, "geometries": [{"uuid": "g", **geometry}], "object": root}))

(OUT / "table.json").write_text(json.dumps({"a": {
    "visualRadius": 1, "lethal": 2, "injury": 3, "fireballs": 2, "smoke": {"count": 1, "life": 1, "color": 255},
    "chunks": {"count": 1, "colors": [1, 2]}, "shock": False, "cone": {"half": 0.5, "length": 9},
    "residualFires": [{"dx": 1, "radius": 1, "life": 1}]}}))
