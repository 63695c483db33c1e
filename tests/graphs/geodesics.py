"""Prints geodesics.json: exact distances between vertices of the tori of torus.awk, from pygeodesic."""

import json
import subprocess
from pathlib import Path

import numpy as np
from pygeodesic.geodesic import PyGeodesicAlgorithmExact


def reference(around: int, across: int) -> dict[str, object]:
    script = Path(__file__).with_name("torus.awk")
    command = ["awk", "-v", f"around={around}", "-v", f"across={across}", "-f", str(script)]
    lines = [line.split() for line in subprocess.check_output(command, text=True).splitlines()]
    vertices = np.array([line[1:] for line in lines if line[0] == "v"], dtype=float)
    quads = np.array([line[1:] for line in lines if line[0] == "f"], dtype=np.int32) - 1
    surface = PyGeodesicAlgorithmExact(vertices, np.vstack([quads[:, [0, 1, 2]], quads[:, [0, 2, 3]]]))
    pairs = np.random.default_rng(0).integers(len(vertices), size=(12, 2))
    distances = [surface.geodesicDistance(int(start), int(end))[0] for start, end in pairs]
    return {"pairs": vertices[pairs].tolist(), "distances": distances}


if __name__ == "__main__":
    sizes = [(30, 16), (200, 4), (100, 40)]
    print(json.dumps({f"{around}x{across}": reference(around, across) for around, across in sizes}))
