"""Points of each space, as smooth functions of a few hidden numbers, and the files that spaces need."""

import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

Array = Any
Draw = Callable[[int], Array]  # gives that many numbers for each row, each of about unit spread
LATTICE_SIDE, TREE_DEPTH, LABELS = 17, 7, 300
TREE_NODES = 2 ** (TREE_DEPTH + 1) - 1


@dataclass
class Points:
    values: Array  # as a library takes them, with a row for each point
    formats: tuple[str, ...] = ("%.9g",)  # for the columns of a table, over and over


def write_space_files(graphs: Path, folder: Path) -> None:
    for name, words in {
        "lattice.txt": ("-v", f"side={LATTICE_SIDE}", "-f", graphs / "lattice.awk"),
        "torus.obj": ("-v", "around=40", "-v", "across=20", "-f", graphs / "torus.awk"),
    }.items():
        (folder / name).write_bytes(subprocess.check_output(["awk", *map(str, words)]))
    tree = ""
    for _ in range(TREE_DEPTH):
        tree = f"({tree}:1,{tree}:1)"
    (folder / "tree.nwk").write_text(tree + ";\n")


def unit(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def weights(scores: Array) -> Array:
    return np.exp(scores) / np.exp(scores).sum(-1, keepdims=True)


def whole_below(count: int, numbers: Array) -> Array:
    return np.floor((np.tanh(numbers) + 1) / 2 * count).clip(0, count - 1)


def covariances(draw: Draw, size: int) -> Points:
    square = draw(size * size).reshape(-1, size, size)
    values, vectors = np.linalg.eigh((square + square.mT) / np.sqrt(2 * size))
    return Points(((vectors * np.exp(values)[:, None]) @ vectors.mT)[:, *np.triu_indices(size)])


def on_torus(draw: Draw) -> Points:
    around, across = draw(2).T
    radius = 2 + np.cos(across)
    return Points(np.column_stack([radius * np.cos(around), radius * np.sin(around), np.sin(across)]))


def on_tree(draw: Draw) -> Points:
    place = (np.tanh(draw(1)) + 1) / 2 * (TREE_NODES - 1)
    return Points(np.hstack([1 + np.floor(place), place % 1]), ("node%d", "%.9g"))


def measures(draw: Draw, inner: str, count: int) -> Points:
    parts = [points_of(inner, draw) for _ in range(count)]
    shares = weights(draw(count))
    width = parts[0].values.shape[1]
    return Points(
        np.hstack([np.column_stack([shares[:, i], part.values]) for i, part in enumerate(parts)]),
        ("%.9g", *(parts[0].formats * width)[:width]),
    )


def walks(draw: Draw, channels: int, steps: int) -> Points:
    """Each step has its time first."""
    drifts = draw(channels)[:, None] / steps
    noise = np.random.default_rng(0).normal(size=(len(drifts), steps, channels)) / np.sqrt(steps)
    times = np.broadcast_to(np.arange(steps)[:, None], (len(drifts), steps, 1))
    return Points(np.concatenate([times, (drifts + noise).cumsum(1)], axis=2).reshape(len(drifts), -1))


# The first pattern that matches the start of a space's text gets its groups.
MAKERS: dict[str, Callable[..., Points]] = {
    r"random (.*)": lambda draw, space: points_of(space, draw),
    r"Real": lambda draw: Points(draw(1)),
    r"Box": lambda draw: Points(3 * np.tanh(draw(1))),
    r"(?:Euclidean|Torus|Function)\((\d+)": lambda draw, n: Points(draw(n)),
    r"(?:Function\(\[|Operator\()(\d+), (\d+)": lambda draw, m, n: Points(draw(m * n)),
    r"Grassmann\((\d+), (\d+)": lambda draw, n, k: Points(draw(n * k) / 3 + np.eye(n, k).ravel()),
    r"Shape\((\d+)": lambda draw, k: Points(draw(2 * k) / 3 + np.sin(np.arange(2 * k))),
    r"Carnot\(3, 3\)": lambda draw: Points(draw(14)),
    r"Sphere\((\d+)": lambda draw, n: Points(unit(draw(n + 1))),
    r"Rotation": lambda draw: Points(unit(draw(4))),
    r"Pose": lambda draw: Points(np.hstack([draw(3), unit(draw(4))])),
    r"Hyperbolic\((\d+)": lambda draw, n: Points(0.9 * np.tanh(draw(n)) / np.sqrt(n)),
    r"SPD\((\d+)": covariances,
    r"Simplex\((\d+)": lambda draw, n: Points(weights(draw(n))),
    r"Quantiles\((\d+)": lambda draw, n: Points(np.sort(draw(n))),
    r"Labels": lambda draw: Points(np.unique(whole_below(LABELS, draw(1)), return_inverse=True)[1]),
    r"Graph": lambda draw: Points(whole_below(LATTICE_SIDE**2, draw(1))),
    r"Tree": on_tree,
    r"Mesh": on_torus,
    r"Measure\(Graph": lambda draw: Points(weights(draw(LATTICE_SIDE**2))),
    r"Measure\((.*), (\d+)\)": measures,
    r"Path\((\d+), (\d+)\)": walks,
}


def points_of(space: str, draw: Draw) -> Points:
    for pattern, maker in MAKERS.items():
        if found := re.match(pattern, space):
            return maker(draw, *(int(group) if group.isdigit() else group for group in found.groups()))
    raise SystemExit(f"bench/sweeps/points.py has no points for {space}")


def paired_points(source: str, target: str, rows: int) -> tuple[Points, Points]:
    rng = np.random.default_rng(0)
    mixing = rng.normal(size=(4, 16)) / 2
    hidden = np.tanh(np.random.default_rng(1).normal(size=(rows, 4)) @ mixing)

    def draw(count: int) -> Array:
        return hidden @ rng.normal(size=(16, count)) / 2.5

    return points_of(source, draw), points_of(target, draw)
