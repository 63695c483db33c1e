"""A task's folder, and the measures of error that it may name.

The folder has model.qas, train.csv and test.csv, with columns x_0, x_1, ... and y_0, y_1, ...; and
task.json, with a `metric`, the `goal` for its mean, and perhaps a `scale` to multiply it by."""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
from rows import Array

FOREARM = 0.7  # the length of an arm's second link, over that of its first


def read_rows(path: Path) -> tuple[Array, Array]:
    with path.open() as file:
        is_label = np.array([name.startswith("y") for name in file.readline().split(",")])
        rows = np.loadtxt(file, delimiter=",")
    return rows[:, ~is_label], rows[:, is_label]


def symmetric(upper: Array) -> Array:
    size = int(np.sqrt(2 * upper.shape[1]))
    places = np.zeros((size, size), int)
    places[np.triu_indices(size)] = range(upper.shape[1])
    return upper[:, np.maximum(places, places.T)]


def length(vectors: Array) -> Array:
    return np.linalg.norm(vectors, axis=-1)


def rotation_angle(found: Array, truth: Array) -> Array:
    found, truth = found / length(found)[:, None], truth / length(truth)[:, None]
    return 4 * np.arcsin(np.minimum(length(found - truth), length(found + truth)) / 2)


def affine_invariant(found: Array, truth: Array) -> Array:
    return length(np.log(np.linalg.eigvals(np.linalg.solve(symmetric(truth), symmetric(found))).real))


def relative_l2(found: Array, truth: Array) -> Array:
    return length(found - truth) / length(truth)


def arm_energy(found: Array, truth: Array) -> Array:
    """`found` is [row, atom, (weight, angle, angle)]. Its energy score, over the mean for the true law, which
    gives equal weight to a pose and its mirror image in the line to the tip."""
    weights, atoms, joints = found[..., 0], np.exp(1j * found[..., 1:]), np.exp(1j * truth)
    spreads = [w @ length(points[:, None] - points) @ w for w, points in zip(weights, atoms, strict=True)]
    scores = (weights * length(atoms - joints[:, None])).sum(1) - np.array(spreads) / 2
    bend = np.exp(2j * np.angle(1 + FOREARM * joints[:, 1]))
    mirrored = np.column_stack([joints[:, 0] * bend, joints[:, 1].conj()])
    return scores / (length(joints - mirrored).mean() / 4)


METRICS: dict[str, Callable[[Array, Array], Array]] = {
    "quaternion": rotation_angle,
    "spd_upper": affine_invariant,
    "relative_l2": relative_l2,
    "arm_energy": arm_energy,
}


class Task:
    def __init__(self, folder: Path) -> None:
        if not (folder / "task.json").is_file():
            raise SystemExit(f"{folder} is neither a part of the benchmark nor a folder with a task.json")
        described = json.loads((folder / "task.json").read_text())
        if described.get("metric") not in METRICS or "goal" not in described:
            raise SystemExit(f"{folder}/task.json needs a `goal`, and a `metric` among {', '.join(METRICS)}")
        self.name, self.folder = folder.resolve().name, folder
        self.metric, self.goal, self.scale = described["metric"], described["goal"], described.get("scale", 1)
        self.is_random = self.metric == "arm_energy"

    def error(self, found: Array) -> float:
        truth = read_rows(self.folder / "test.csv")[1]
        return float(self.scale * METRICS[self.metric](found, truth).mean())
