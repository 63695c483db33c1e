"""Training a network with Adam in JAX, many steps to one call under `scan`."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from rows import Array

BATCH_ROWS = 256  # as in qas
Parameters = Any
State = tuple[Parameters, Parameters, Parameters, Array]  # with the two moments, and the count of steps
Loss = Callable[[Parameters, Array, Array], Array]  # for each row, from inputs and labels


def layers_new(rng: np.random.Generator, widths: list[int]) -> Parameters:
    layers = [(rng.normal(size=(m, n)) / np.sqrt(m), np.zeros(n)) for m, n in pairwise(widths)]
    return [*layers[:-1], (layers[-1][0] / 10, layers[-1][1])]


def network(layers: Parameters, x: Array, activation: Callable[[Array], Array]) -> Array:
    for weights, biases in layers[:-1]:
        x = activation(x @ weights + biases)
    return x @ layers[-1][0] + layers[-1][1]


def smooth_norm(differences: Array) -> Array:
    return jnp.sqrt((differences**2).reshape(len(differences), -1).sum(1) + 1e-8)


def state_new(parameters: Parameters) -> State:
    parameters = jax.tree.map(lambda array: np.asarray(array, np.float32), parameters)
    zeros = jax.tree.map(np.zeros_like, parameters)
    return parameters, zeros, zeros, np.float32(0)


def batches_new(rng: np.random.Generator, rows: int, steps: int) -> Array:
    """The rows of each step, in a fresh order for each pass."""
    passes = [rng.permutation(rows) for _ in range(steps * BATCH_ROWS // rows + 1)]
    return np.concatenate(passes, dtype=np.int32)[: steps * BATCH_ROWS].reshape(steps, BATCH_ROWS)


def trainer(loss: Loss, x: Array, y: Array) -> Callable[[State, Array, Array], tuple[State, Array]]:
    """From a state, and the rows and the rate of each step, to the next state and each step's loss."""
    x, y = (jax.device_put(np.asarray(array, np.float32)) for array in (x, y))
    gradient_of = jax.value_and_grad(lambda parameters, rows: loss(parameters, x[rows], y[rows]).mean())

    def step(state: State, given: tuple[Array, Array]) -> tuple[State, Array]:
        (parameters, first, second, count), (rows, rate) = state, given
        value, gradient = gradient_of(parameters, rows)
        first = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, first, gradient)
        second = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g * g, second, gradient)
        rate *= jnp.sqrt(1 - 0.999 ** (count + 1)) / (1 - 0.9 ** (count + 1))
        moved = jax.tree.map(lambda p, m, v: p - rate * m / (jnp.sqrt(v) + 1e-8), parameters, first, second)
        return (moved, first, second, count + 1), value

    def train(state: State, batches: Array, rates: Array) -> tuple[State, Array]:
        return jax.lax.scan(step, state, (batches, rates))  # type: ignore[no-any-return,unused-ignore]

    return jax.jit(train)  # type: ignore[no-any-return,unused-ignore]
