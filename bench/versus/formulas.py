"""The benchmark's models as a user of an array library would write them, from our fitted parameters.

Each takes the library as `xp` and gives a function from a batch of rows to a batch of predictions.
Whatever does not depend on the row is folded beforehand.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from rows import Array
from scipy.special import softmax

Tensors = dict[str, Array]
Function = Callable[[Array], Array]
PUSH = 2  # how much further out than the labels qas puts fixed atoms


@dataclass
class Library:
    xp: Any
    constant: Callable[[Array], Array]
    softmax: Function
    relu: Function

    def spectral(self, matrices: Array, function: Function) -> Array:
        values, vectors = self.xp.linalg.eigh(matrices)
        return (vectors * function(values)[..., None, :]) @ vectors.mT


NUMPY = Library(np, np.asarray, lambda z: softmax(z, -1), lambda z: np.maximum(z, 0))


def layers(tensors: Tensors, before: Array = None) -> list[tuple[Array, Array]]:
    """With the features' scaling, and any linear map before it, folded into the first."""
    names = ["approximator.whole.layer", "approximator.whole.layer_2", "head.y.scores.layer"]
    found = [(tensors[name][:-1], tensors[name][-1]) for name in names]
    first = found[0][0] / np.reshape(feature_spread(tensors), (-1, 1))
    found[0] = (
        first if before is None else before @ first,
        found[0][1] - tensors["features.x.center"] @ first,
    )
    return found


def feature_spread(tensors: Tensors) -> Array:
    spread = tensors["features.x.spread"]
    return np.sqrt(np.mean(spread**2)) if "features.x.map.middle" in tensors else spread


def network(library: Library, tensors: Tensors, before: Array = None) -> Function:
    (w1, b1), (w2, b2), (w3, b3) = [map(library.constant, layer) for layer in layers(tensors, before)]
    return lambda x: library.relu(library.relu(x @ w1 + b1) @ w2 + b2) @ w3 + b3


def vector_atoms(tensors: Tensors) -> Array:
    return (
        tensors["head.y.middle"]
        + tensors["head.y.center"]
        + tensors["head.y.spread"] * tensors["head.y.atoms"]
    )


def fixed_coordinates(tensors: Tensors) -> Array:
    spread = np.sqrt(np.mean(tensors["head.y.spread"] ** 2))
    return tensors["head.y.center"] + spread * PUSH * tensors["head.y.start"]


def dense(library: Library, tensors: Tensors) -> Function:
    scores, atoms = network(library, tensors), library.constant(vector_atoms(tensors))
    return lambda x: library.softmax(scores(x)) @ atoms


def sparse(library: Library, tensors: Tensors) -> Function:
    """Michelot's iteration, which needs no sort."""
    scores, atoms = network(library, tensors), library.constant(vector_atoms(tensors))

    def predict(x: Array) -> Array:
        z = scores(x)
        threshold = library.xp.amax(z, -1)[:, None] - 1
        for _ in range(6):
            excess = library.relu(z - threshold)
            threshold = threshold + ((excess.sum(-1) - 1) / library.xp.sign(excess).sum(-1))[:, None]
        return library.relu(z - threshold) @ atoms

    return predict


def sparse_by_sorting(library: Library, tensors: Tensors) -> Function:
    """Fewer operations, for one row, where each has its overhead. It is written for PyTorch."""
    scores, atoms = network(library, tensors), library.constant(vector_atoms(tensors))
    counts = library.constant(np.arange(1, len(atoms) + 1))

    def predict(x: Array) -> Array:
        z = scores(x)
        thresholds = (z.topk(len(counts)).values.cumsum(-1) - 1) / counts
        return library.relu(z - thresholds.amax(-1, keepdim=True)) @ atoms

    return predict


def nearest_rotations(xp: Any, matrices: Array) -> Array:
    u, _, vt = xp.linalg.svd(matrices)
    last = u[..., 2:] * xp.sign(xp.linalg.det(matrices))[:, None, None]
    return u[..., :2] @ vt[:, :2] + last @ vt[:, 2:]


def rotation(library: Library, tensors: Tensors) -> Function:
    """It stops at the matrix, where qas goes on to the quaternion."""
    scores = network(library, tensors)
    atoms = library.constant(
        nearest_rotations(np, fixed_coordinates(tensors).reshape(-1, 3, 3)).reshape(-1, 9)
    )
    return lambda x: nearest_rotations(library.xp, (library.softmax(scores(x)) @ atoms).reshape(-1, 3, 3))


def symmetric_basis(count: int, off_diagonal: float) -> Array:
    """The matrix that each number of an upper triangle stands for."""
    size = int(np.sqrt(2 * count))
    basis = np.zeros((count, size, size))
    for k, (i, j) in enumerate(zip(*np.triu_indices(size), strict=True)):
        basis[k, i, j] = basis[k, j, i] = 1 if i == j else off_diagonal
    return basis


def from_coordinates(coordinates: Array) -> Array:
    return NUMPY.spectral(
        np.tensordot(coordinates, symmetric_basis(coordinates.shape[-1], np.sqrt(0.5)), 1), np.exp
    )


def karcher_atoms(tensors: Tensors) -> Array:
    root = np.linalg.cholesky(from_coordinates(tensors["head.y.middle"]))
    return root @ from_coordinates(fixed_coordinates(tensors)) @ root.T


def karcher_root(library: Library, tensors: Tensors, steps: int, rate: float) -> Function:
    """From weights to a square root of the mean, by gradient steps from the log-Euclidean mean."""
    xp, atoms = library.xp, library.constant(karcher_atoms(tensors))
    logs = library.constant(NUMPY.spectral(karcher_atoms(tensors), np.log))

    def solve(w: Array) -> Array:
        start = xp.einsum("rk,kij->rij", w, logs) / 2
        values, vectors = xp.linalg.eigh(start)
        root, whitening = vectors * xp.exp(values)[:, None], vectors * xp.exp(-values)[:, None]
        for _ in range(steps):
            seen = library.spectral(whitening.mT[:, None] @ atoms @ whitening[:, None], xp.log)
            values, vectors = xp.linalg.eigh(xp.einsum("rk,rkij->rij", w, seen) * (rate / 2))
            root = root @ (vectors * xp.exp(values)[:, None])
            whitening = whitening @ (vectors * xp.exp(-values)[:, None])
        return root

    return solve


def karcher(library: Library, tensors: Tensors, steps: int, rate: float) -> Function:
    scores, solve = network(library, tensors), karcher_root(library, tensors, steps, rate)

    def predict(x: Array) -> Array:
        root = solve(library.softmax(scores(x)))
        return root @ root.mT

    return predict


def covariance_ends(library: Library, tensors: Tensors) -> tuple[Array, Function]:
    """The linear map before the logarithm, and the network after it."""
    whitening = np.linalg.inv(np.linalg.cholesky(from_coordinates(tensors["features.x.map.middle"])))
    unpack = library.constant((whitening @ symmetric_basis(36, 1) @ whitening.T).reshape(36, 64))
    return unpack, network(library, tensors, symmetric_basis(36, np.sqrt(0.5)).reshape(36, 64).T)


def covariance_scores(library: Library, tensors: Tensors) -> Function:
    unpack, scores = covariance_ends(library, tensors)
    return lambda x: scores(library.spectral((x @ unpack).reshape(-1, 8, 8), library.xp.log).reshape(-1, 64))


def covariance(library: Library, tensors: Tensors) -> Function:
    scores = covariance_scores(library, tensors)
    return lambda x: scores(x).argmax(-1)


def real_scaling(tensors: Tensors) -> tuple[float, float]:
    """The factor and offset from a learner's estimate to a real target."""
    return tensors["head.y.spread"].item(), (tensors["head.y.middle"] + tensors["head.y.center"]).item()


def kernel(library: Library, tensors: Tensors) -> Function:
    factor, offset = real_scaling(tensors)
    scales = library.constant(tensors["approximator.whole.scales"] / tensors["features.x.spread"])
    center, landmarks = (
        library.constant(tensors["features.x.center"]),
        tensors["approximator.whole.landmarks"],
    )
    across, halves = library.constant(landmarks.T), library.constant((landmarks**2).sum(1) / 2)
    coefficients = library.constant(factor * tensors["approximator.whole.coefficients"])
    intercept = offset + factor * tensors["approximator.whole.intercept"].item()

    def predict(x: Array) -> Array:
        u = (x - center) * scales
        nearness = library.xp.exp(u @ across - halves)
        return nearness @ coefficients * library.xp.exp(-(u * u).sum(-1) / 2)[:, None] + intercept

    return predict
