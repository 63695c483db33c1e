"""A training step of qas, with SOAP, against one of Adam in JAX: the same model, and as many rows."""

import subprocess
from collections.abc import Iterator

import adam
import formulas
import jax
import jax.numpy as jnp
import numpy as np
from frameworks import JAX
from native import BUILT
from rows import Array
from subject import Subject
from timing import Runner, figure, print_heading, print_row, ratio_cells, take_turns

MODELS = ("dense", "karcher3")
SOLVER_STEPS = 4
FITS = 2
Rival = tuple[Runner, float | None]  # with the goal against it


def adam_peer(
    name: str, subject: Subject, loss: adam.Loss, labels: Array, steps: int, *more: Array
) -> Runner:
    """It starts afresh, with layers of our shapes and any more parameters, and must lower its loss."""
    rng = np.random.default_rng(0)
    widths = [subject.inputs.shape[1], *(len(biases) for _, biases in formulas.layers(subject.tensors))]
    state = adam.state_new((adam.layers_new(rng, widths), *more))
    given = jax.device_put(
        (state, adam.batches_new(rng, len(labels), steps), np.full(steps, 1e-3, np.float32))
    )
    train = adam.trainer(loss, subject.inputs, labels)
    peer = Runner(name, steps, lambda: jax.block_until_ready(train(*given)))
    trained, losses = peer.run()
    if not train(trained, *given[1:])[1][0] < losses[0]:
        raise SystemExit(f"{name} does not learn {subject.name}")
    return peer


def weights_of(parameters: adam.Parameters, x: Array) -> Array:
    return jax.nn.softmax(adam.network(parameters[0], x, jax.nn.relu))


def dense_rivals(subject: Subject) -> Iterator[Rival]:
    def loss(parameters: adam.Parameters, x: Array, y: Array) -> Array:
        return adam.smooth_norm(weights_of(parameters, x) @ parameters[1] - y)

    yield adam_peer("JAX", subject, loss, subject.labels, 200, formulas.vector_atoms(subject.tensors)), 1.4


def karcher_rivals(subject: Subject) -> Iterator[Rival]:
    labels = np.tensordot(subject.labels, formulas.symmetric_basis(subject.labels.shape[1], 1), 1)
    whitenings = np.linalg.inv(np.linalg.cholesky(labels))
    solve = formulas.karcher_root(JAX, subject.tensors, SOLVER_STEPS, 0.8)

    def distance(parameters: adam.Parameters, x: Array, whitening: Array) -> Array:
        seen = whitening @ solve(weights_of(parameters, x))
        return adam.smooth_norm(jnp.log(jnp.linalg.eigvalsh(seen @ seen.mT)))

    def residual(parameters: adam.Parameters, x: Array, directions: Array) -> Array:
        return adam.smooth_norm((weights_of(parameters, x)[..., None] * directions).sum(1))

    yield adam_peer("JAX, through the mean", subject, distance, whitenings, 4), 30
    atoms = whitenings[:, None] @ formulas.karcher_atoms(subject.tensors) @ whitenings.mT[:, None]
    basis = formulas.symmetric_basis(subject.labels.shape[1], np.sqrt(0.5))
    directions = np.einsum("rkij,cij->rkc", formulas.NUMPY.spectral(atoms, np.log), basis)
    yield adam_peer("JAX, with qas's loss", subject, residual, directions, 200), None


def rivals_of(subject: Subject) -> list[Rival]:
    return list((dense_rivals if subject.name == "dense" else karcher_rivals)(subject))


def print_steps(contests: list[tuple[Subject, list[Rival]]]) -> None:
    print_heading(
        f"Microseconds for a step of {adam.BATCH_ROWS} rows:", "Model", "qas", "Adam", "Ratio", "Goal"
    )
    for subject, rivals in contests:
        ours = np.inf
        for _ in range(FITS):
            ours = min(
                ours, float(subprocess.check_output([BUILT / "bench_steps", subject.source, subject.table]))
            )
            for peer, _ in rivals:
                peer.spent = 0
            take_turns(*([peer] for peer, _ in rivals))
        for peer, goal in rivals:
            theirs = f"{figure(1e6 * peer.seconds)} {peer.name}"
            print_row(
                f"`{subject.name}`", figure(1e6 * ours), theirs, *ratio_cells(peer.seconds / ours, goal)
            )
