"""Fits a task as is usual without qas: a network in JAX, Adam, and the common head for the target.

Usage: usual.py FOLDER DEADLINE PREDICTIONS.npy

Its rate falls to zero at the deadline. It then prints the time, and goes on to predict the test rows. Both
times are on `time.monotonic`."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import adam
import jax
import jax.numpy as jnp
import numpy as np
from rows import Array
from tasks import Task, read_rows, symmetric

HIDDEN = [64, 64, 64]  # as in qas's own network
PEAK_RATE, WARM_UP_STEPS, STEPS_A_CALL = 0.01, 200, 100
INPUT_COMPONENTS, OUTPUT_COMPONENTS = 16, 32
MIXTURE_COMPONENTS, DRAWS = 4, 16


@dataclass
class Head:
    width: int
    labels: Array
    loss: Callable[[Array, Array], Array]
    decode: Callable[[Array], Array]  # with NumPy, to the task's columns


def nearest_rotation(scores: Array) -> Array:
    u, _, vt = jnp.linalg.svd(scores.reshape(-1, 3, 3), full_matrices=False)
    return u.at[..., 2].multiply(jnp.sign(jnp.linalg.det(u @ vt))[:, None]) @ vt


def rotation_head(y: Array) -> Head:
    """Nine numbers, and the nearest rotation to them by an SVD."""
    from scipy.spatial.transform import Rotation

    def loss(scores: Array, matrices: Array) -> Array:
        return adam.smooth_norm(nearest_rotation(scores) - matrices)

    def decode(scores: Array) -> Array:
        return Rotation.from_matrix(np.asarray(nearest_rotation(scores), float)).as_quat()

    return Head(9, Rotation.from_quat(y).as_matrix(), loss, decode)


def spectral(upper: Array, function: Callable[[Array], Array]) -> Array:
    values, vectors = np.linalg.eigh(symmetric(upper))
    return ((vectors * function(values)[:, None]) @ vectors.mT)[:, *np.triu_indices(values.shape[1])]


def distance(scores: Array, labels: Array) -> Array:
    return adam.smooth_norm(scores - labels)


def spd_head(y: Array) -> Head:
    """A matrix exponential. Training on the labels' logarithms keeps it out of the step."""
    return Head(y.shape[1], spectral(y, np.log), distance, lambda scores: spectral(scores, np.exp))


def principal_axes(rows: Array, count: int) -> Array:
    return np.linalg.eigh(np.cov(rows.T))[1][:, -count:]


def function_head(y: Array) -> Head:
    middle, axes = y.mean(0), principal_axes(y, OUTPUT_COMPONENTS) * y.std()
    labels = (y - middle) @ axes / y.var()
    return Head(axes.shape[1], labels, distance, lambda scores: middle + scores @ axes.T)


def angles_head(y: Array) -> Head:
    """A mixture density network, with Gaussians in the angles' cosines and sines."""
    size = 2 * y.shape[1]

    def parts(scores: Array) -> tuple[Array, Array, Array]:
        scores = scores.reshape(len(scores), MIXTURE_COMPONENTS, size + 2)
        return jax.nn.log_softmax(scores[..., 0]), 1e-3 + jax.nn.softplus(scores[..., 1]), scores[..., 2:]

    def loss(scores: Array, labels: Array) -> Array:
        log_weights, spreads, means = parts(scores)
        squares = ((means - labels[:, None]) ** 2).sum(-1) / (2 * spreads**2)
        return -jax.nn.logsumexp(log_weights - size * jnp.log(spreads) - squares, 1)

    def decode(scores: Array) -> Array:
        log_weights, spreads, means = (np.repeat(part, DRAWS, 1) for part in map(np.asarray, parts(scores)))
        draws = means + spreads[..., None] * np.random.default_rng(0).normal(size=means.shape)
        cosines, sines = np.split(draws, 2, -1)
        return np.dstack([np.exp(log_weights) / DRAWS, np.arctan2(sines, cosines)])

    return Head(MIXTURE_COMPONENTS * (size + 2), np.hstack([np.cos(y), np.sin(y)]), loss, decode)


HEADS = {
    "quaternion": rotation_head,
    "spd_upper": spd_head,
    "relative_l2": function_head,
    "arm_energy": angles_head,
}


def descend(head: Head, features: Array, deadline: float) -> adam.Parameters:
    rng = np.random.default_rng(0)
    state = adam.state_new(adam.layers_new(rng, [features.shape[1], *HIDDEN, head.width]))
    train = adam.trainer(
        lambda layers, x, y: head.loss(adam.network(layers, x, jax.nn.silu), y), features, head.labels
    )
    step, share, start = 0, 0.0, 0.0
    while share < 1:
        rates = PEAK_RATE * np.minimum((step + np.arange(STEPS_A_CALL)) / WARM_UP_STEPS, 1 - share)
        batches = adam.batches_new(rng, len(features), STEPS_A_CALL)
        state, _ = jax.block_until_ready(train(state, batches, rates.astype(np.float32)))
        step, start = step + STEPS_A_CALL, start or time.monotonic()  # once it has compiled
        share = (time.monotonic() - start) / (deadline - start) if start < deadline else 1
    return state[0]


def main() -> None:
    task, deadline = Task(Path(sys.argv[1])), float(sys.argv[2])
    x, y = read_rows(task.folder / "train.csv")
    is_function = task.metric == "relative_l2"
    axes = principal_axes(x, INPUT_COMPONENTS) if is_function else np.eye(x.shape[1])
    spreads = (x @ axes).std(0)
    middle, axes, head = x.mean(0), axes / (spreads.max() if is_function else spreads), HEADS[task.metric](y)
    layers = descend(head, (x - middle) @ axes, deadline)
    print(time.monotonic())
    features = (read_rows(task.folder / "test.csv")[0] - middle) @ axes
    np.save(sys.argv[3], head.decode(np.asarray(adam.network(layers, features, jax.nn.silu), float)))


main()
