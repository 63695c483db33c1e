"""The spectral models in JAX with an eigen-solver of its own, for which LAPACK's calls leave much room.

A matrix is an array [row, column, ...], so that the batch lies along the vector lanes."""

from collections.abc import Callable

import formulas
import jax
import jax.numpy as jnp
import numpy as np
from formulas import Tensors
from frameworks import JAX
from rows import Array

Solver = Callable[[Array, int], Array]  # from rows and the rounds of rotations


def angle(first: Array, second: Array, between: Array) -> tuple[Array, Array]:
    """The cosine and sine that make a symmetric 2 x 2 block diagonal."""
    gap = (second - first) / 2
    tangent = between / (gap + jnp.copysign(jnp.sqrt(gap * gap + between * between + 1e-30), gap))
    cosine = jax.lax.rsqrt(1 + tangent * tangent)
    return cosine, cosine * tangent


def turned(rows: Array, cosine: Array, sine: Array) -> Array:
    """Rotates row i with row half + i, and then moves the rows round as in a round robin."""
    half = len(cosine)
    top, bottom = rows[:half], rows[half : 2 * half]
    top, bottom = (
        cosine[:, None] * top - sine[:, None] * bottom,
        sine[:, None] * top + cosine[:, None] * bottom,
    )
    if len(rows) % 2:
        return jnp.concatenate([rows[-1:], top[:-1], bottom[1:], top[-1:], bottom[:1]])
    return jnp.concatenate([top[:1], bottom[:1], top[1:-1], bottom[1:], top[-1:]])


def eigen(matrices: Array, rounds: int) -> tuple[Array, Array]:
    """The eigenvalues, and an eigenvector in each row."""
    size, half = len(matrices), len(matrices) // 2

    def rotate(_: int, state: tuple[Array, Array]) -> tuple[Array, Array]:
        a, vectors = state
        blocks = [(a[i, i], a[half + i, half + i], a[i, half + i]) for i in range(half)]
        turn = angle(*map(jnp.stack, zip(*blocks, strict=True)))
        return turned(turned(a, *turn).swapaxes(0, 1), *turn), turned(vectors, *turn)

    identity = jnp.broadcast_to(np.eye(size).reshape(size, size, *[1] * (matrices.ndim - 2)), matrices.shape)
    a, vectors = jax.lax.fori_loop(0, rounds, rotate, (matrices, identity))
    return jnp.stack([a[i, i] for i in range(size)]), vectors


def product(left: Array, right: Array) -> Array:
    """Of left's transpose and right."""
    return sum(left[k][:, None] * right[k][None] for k in range(len(left)))


def logarithm(matrices: Array, rounds: int) -> Array:
    values, vectors = eigen(matrices, rounds)
    return product(vectors * jnp.log(values)[:, None], vectors)


def in_chunks(solver: Solver, rows: int) -> Solver:
    """A chunk's matrices stay in the cache through all the rounds."""

    def chunked(x: Array, rounds: int) -> Array:
        y = jax.lax.map(lambda chunk: solver(chunk, rounds), x.reshape(-1, rows, x.shape[1]))
        return y.reshape(len(x), *y.shape[2:])

    return chunked


def with_any_rounds(solver: Solver, x: Array) -> Callable[[int], Array]:
    """Compiled once, for a search."""
    jitted = jax.jit(solver)
    return lambda rounds: jitted(x, rounds)


def karcher(tensors: Tensors, steps: int, rate: float) -> Solver:
    """As `formulas.karcher`."""
    scores, atoms = formulas.network(JAX, tensors), formulas.karcher_atoms(tensors)
    logs = JAX.constant(formulas.NUMPY.spectral(atoms, np.log))
    by_atom = JAX.constant(atoms.transpose(1, 2, 0)[..., None])

    def predict(x: Array, rounds: int) -> Array:
        w = jax.nn.softmax(scores(x)).T
        values, vectors = eigen(jnp.tensordot(logs, w, (0, 0)) / 2, rounds)
        root, whitening = vectors * jnp.exp(values)[:, None], vectors * jnp.exp(-values)[:, None]
        for _ in range(steps):
            spread = whitening.swapaxes(0, 1)[:, :, None]
            seen = logarithm(product(product(by_atom, spread), spread), rounds)
            values, vectors = eigen((seen * w).sum(2) * (rate / 2), rounds)
            root = product((vectors * jnp.exp(values)[:, None]).swapaxes(0, 1), root)
            whitening = product((vectors * jnp.exp(-values)[:, None]).swapaxes(0, 1), whitening)
        return product(root, root).transpose(2, 0, 1)

    return in_chunks(predict, 64)


def covariance_scores(tensors: Tensors) -> Solver:
    unpack, scores = formulas.covariance_ends(JAX, tensors)

    def predict(x: Array, rounds: int) -> Array:
        return scores(logarithm((x @ unpack).T.reshape(8, 8, -1), rounds).reshape(64, -1).T)

    return in_chunks(predict, 256)
