"""Each model's library against its peers, on a batch and on one row at a time."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass, field

import formulas
import jacobi
import numpy as np
import specialists
from frameworks import JAX, Formula, compiled_torch_peer, jax_peer, onnx_peer, single, torch_peer
from native import TIMING
from rows import Array
from scipy.spatial.transform import Rotation
from subject import Subject
from timing import Runner, figure, note, print_heading, print_row, quickest, ratio_cells, take_turns

TOLERANCE = 1e-4  # of the outputs' size
FEW_ROWS = 256  # taken one at a time; also a batch, where a peer takes a millisecond a row
FEWEST_ROWS = 16  # for a peer that loops over rows in Python
PLAIN = {
    "dense": formulas.dense,
    "wide": formulas.dense,
    "sparse": formulas.sparse,
    "kernel": formulas.kernel,
}
SPECTRAL = {"rotation": formulas.rotation, "covariance": formulas.covariance}
TREES = ("forest", "boosting")

# The best peer's time over ours: for a batch, and for one row.
GOALS = {
    "dense": (1.1, 10),
    "sparse": (2, 15),
    "wide": (1, 2.5),
    "karcher3": (50, 30),
    "karcher8": (15, 10),
    "covariance": (8, 8),
    "rotation": (8, 20),
    "signature": (3, 10),
    "transport": (None, 2),
}
JACOBI_GOALS = {"karcher3": 2.5, "covariance": 4}


def comparable(subject: Subject, outputs: Array) -> Array:
    """Our outputs in the form that the peers give."""
    if subject.name == "rotation":
        return Rotation.from_quat(outputs).as_matrix()
    if subject.name.startswith("karcher"):
        return np.tensordot(outputs, formulas.symmetric_basis(outputs.shape[1], 1), 1)
    return outputs


def agrees(theirs: Array, ours: Array) -> bool:
    """On as many rows as they gave. One in a hundred may differ, since a tie between labels or at a
    threshold can fall either way."""
    rows = len(theirs)
    gaps = np.abs(np.reshape(np.asarray(theirs), (rows, -1)) - ours[:rows].reshape(rows, -1)).max(1)
    return bool(np.mean(gaps <= TOLERANCE * np.abs(ours).max()) >= 0.99)


@dataclass
class Heat:
    subject: Subject
    ours: Runner
    peers: list[Runner]
    with_jacobi: list[Runner] = field(default_factory=list)
    peak_flops: float = 0

    def __post_init__(self) -> None:
        expected = comparable(self.subject, self.ours.run())
        for peer in self.peers + self.with_jacobi:
            if not agrees(peer.run(), expected):
                raise SystemExit(f"{peer.name} disagrees with qas on {self.subject.name}")

    def run(self) -> None:
        take_turns([self.ours], self.peers, self.with_jacobi)
        self.peak_flops = max(TIMING.peak_flops() for _ in range(30))
        runners = self.ours, *self.peers, *self.with_jacobi
        note(f"{self.subject.name}:", *(f"{r.name} {figure(1e6 * r.seconds)};" for r in runners))

    def cells(self, peers: list[Runner], goal: float | None) -> list[str]:
        best = quickest(peers)
        return [
            f"{figure(1e6 * best.seconds)} {best.name}",
            *ratio_cells(best.seconds / self.ours.seconds, goal),
        ]


def fewest_karcher_steps(subject: Subject, ours: Array) -> tuple[int, float]:
    """The steps and the rate that come within the tolerance soonest. The first rows rule most out."""
    for steps in range(1, 40):
        for rate in (1, 0.9, 0.8, 0.7, 0.6, 0.5):
            mean = formulas.karcher(formulas.NUMPY, subject.tensors, steps, rate)
            first = mean(subject.inputs[: min(FEWEST_ROWS, len(ours))])
            misses = np.abs(first - ours[:FEWEST_ROWS]).max((1, 2)) > TOLERANCE * np.abs(ours).max()
            if misses.sum() <= len(ours) // 100 and agrees(mean(subject.inputs[: len(ours)]), ours):
                return steps, rate
    raise SystemExit(f"no peer's mean converges for {subject.name}")


def with_fewest_rounds(solver: jacobi.Solver, inputs: Array, expected: Array) -> formulas.Function:
    outputs_after = jacobi.with_any_rounds(solver, single(inputs))
    rounds = next(rounds for rounds in range(1, 100) if agrees(outputs_after(rounds), expected))
    return lambda x: solver(x, rounds)


def jacobi_labels(subject: Subject) -> formulas.Function:
    """The scores must agree, since labels would let a rough logarithm pass."""
    exact = formulas.covariance_scores(formulas.NUMPY, subject.tensors)(subject.inputs)
    scores = with_fewest_rounds(jacobi.covariance_scores(subject.tensors), subject.inputs, exact)
    return lambda x: scores(x).argmax(-1)


def formula_peers(subject: Subject, formula: Formula, rows: int, is_batch: bool) -> Iterator[Runner]:
    """ONNX has no eigenvalues and PyTorch compiles none, so those two take only plain formulas. Compiled
    PyTorch spends longer on its guards than the others do on one row."""
    inputs = subject.inputs[: rows if is_batch else 1]
    yield torch_peer(formula, inputs)
    yield jax_peer(formula(JAX), inputs)
    if subject.name == "sparse" and not is_batch:
        formula = functools.partial(formulas.sparse_by_sorting, tensors=subject.tensors)
    if subject.name in PLAIN:
        yield onnx_peer(formula, np.expand_dims(single(subject.inputs[:rows]), 0 if is_batch else 1))
    if subject.name in PLAIN and is_batch:
        yield compiled_torch_peer(formula, inputs)


def heats_of(subject: Subject) -> tuple[Heat | None, Heat]:
    """For a batch, and for one row."""
    name, tensors = subject.name, subject.tensors
    if name == "transport":
        pairs = 64
        return None, Heat(
            subject, subject.distances(pairs), [specialists.transport_peer(subject.inputs[: pairs + 1])]
        )
    inputs = subject.inputs[: FEW_ROWS if name.startswith("karcher") else None]
    ours = subject.batch(len(inputs))
    expected, own_solver = comparable(subject, ours.run()), None
    batch: list[Runner] = []
    row: list[Runner] = []
    if name in TREES:
        batch += specialists.tree_peer(subject, inputs), specialists.tree_predictor(subject, inputs)
        row.append(specialists.tree_peer(subject, inputs[:FEW_ROWS]))
    elif name == "signature":
        batch.append(specialists.signature_peer(subject, inputs))
        row.append(specialists.signature_peer(subject, inputs[:1]))
    else:
        if name.startswith("karcher"):
            steps, rate = fewest_karcher_steps(subject, expected)
            formula: Formula = functools.partial(formulas.karcher, tensors=tensors, steps=steps, rate=rate)
            if name in JACOBI_GOALS:
                own_solver = with_fewest_rounds(jacobi.karcher(tensors, steps, rate), inputs, expected)
            batch.append(specialists.riemann_peer(subject, inputs[:FEWEST_ROWS], TOLERANCE / 10))
            # The one row may be among the few that a batch is allowed to miss.
            steps, rate = fewest_karcher_steps(subject, expected[:1])
            for_row: Formula = functools.partial(formulas.karcher, tensors=tensors, steps=steps, rate=rate)
        else:
            formula = for_row = functools.partial((PLAIN | SPECTRAL)[name], tensors=tensors)
            own_solver = jacobi_labels(subject) if name == "covariance" else None
        batch += formula_peers(subject, formula, len(inputs), is_batch=True)
        row += formula_peers(subject, for_row, FEW_ROWS, is_batch=False)
    with_jacobi = [jax_peer(own_solver, inputs, "JAX, its own Jacobi")] if own_solver else []
    return Heat(subject, ours, batch, with_jacobi), Heat(subject, subject.row_by_row(FEW_ROWS), row)


def print_predictions(heats: list[tuple[Heat | None, Heat]]) -> None:
    versus = "Best peer", "Ratio", "Goal"
    print_heading("Microseconds a row:", "Model", "Batch", "Of peak", *versus, "One row", *versus)
    for batch, row in heats:
        name, cells = row.subject.name, [""] * 5
        batch_goal, row_goal = GOALS.get(name, (None, None))
        if batch:
            batch.run()
            share = batch.subject.product_flops() / batch.ours.seconds / batch.peak_flops
            shown = f"{share:.0%}" if share >= 0.005 else ""
            cells = [figure(1e6 * batch.ours.seconds), shown, *batch.cells(batch.peers, batch_goal)]
        row.run()
        print_row(f"`{name}`", *cells, figure(1e6 * row.ours.seconds), *row.cells(row.peers, row_goal))
        if batch and batch.with_jacobi:
            print_row("", "", "", *batch.cells(batch.with_jacobi, JACOBI_GOALS[name]), *[""] * 4)
    print(f"\nThe peak is {max(row.peak_flops for _, row in heats) / 1e9:.1f} GFLOP/s.")
