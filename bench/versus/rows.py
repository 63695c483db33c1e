"""Training rows for the models in bench/models: smooth functions of random inputs."""

from collections.abc import Callable
from typing import Any

import numpy as np

Array = Any
Columns = dict[str, Array]
ROWS = 4096
PATH_POINTS = 101


def smooth(rng: np.random.Generator, x: Array, width: int) -> Array:
    hidden = np.tanh(x @ rng.normal(size=(x.shape[1], 16)) / np.sqrt(x.shape[1]))
    return hidden @ rng.normal(size=(16, width)) / 3


def covariances(entries: Array, size: int) -> Array:
    """The upper triangles of the exponentials of symmetric matrices."""
    square = entries.reshape(-1, size, size)
    values, vectors = np.linalg.eigh((square + square.mT) / np.sqrt(2 * size))
    return ((vectors * np.exp(values)[:, None]) @ vectors.mT)[:, *np.triu_indices(size)]


def vectors(inputs: int, outputs: int, shaped: Callable[[Array], Array] = np.asarray) -> Columns:
    rng = np.random.default_rng(0)
    x = rng.uniform(-1.7, 1.7, size=(ROWS, inputs))
    return {"x": x, "y": shaped(smooth(rng, x, outputs))}


def labelled_covariances() -> Columns:
    made = vectors(64, 4, lambda scores: scores.argmax(1))
    return {"x": covariances(made["x"], 8), "y": made["y"]}


def walks() -> Columns:
    paths = np.random.default_rng(0).normal(size=(ROWS, PATH_POINTS, 3)).cumsum(1) / 10
    areas = np.cross(paths[:, :-1], paths[:, 1:]).sum(1)[:, :2] / 2
    ids, steps = np.divmod(np.arange(ROWS * PATH_POINTS), PATH_POINTS)
    return {"id": ids, "step": steps, "x": paths.reshape(-1, 3), "y": areas[ids]}


def clouds() -> Columns:
    rng = np.random.default_rng(0)
    weights = rng.dirichlet(np.full(32, 2.0), size=256)[..., None]
    points = np.concatenate([weights, rng.normal(size=(256, 32, 3))], axis=2)
    return {"x": rng.normal(size=256), "y": points.reshape(256, -1)}


MAKERS: dict[str, Callable[[], Columns]] = {
    "dense": lambda: vectors(16, 8),
    "sparse": lambda: vectors(16, 8),
    "wide": lambda: vectors(64, 64),
    "karcher3": lambda: vectors(4, 9, lambda entries: covariances(entries, 3)),
    "karcher8": lambda: vectors(4, 64, lambda entries: covariances(entries, 8)),
    "covariance": labelled_covariances,
    "rotation": lambda: vectors(12, 4, lambda q: q / np.linalg.norm(q, axis=1, keepdims=True)),
    "signature": walks,
    "kernel": lambda: vectors(16, 1, np.ravel),
    "forest": lambda: vectors(16, 1, np.ravel),
    "boosting": lambda: vectors(16, 1, np.ravel),
    "transport": clouds,
}
