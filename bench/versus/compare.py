"""Times each model of bench/models against its peers, in turn on one core; see bench/run."""

import functools
import logging
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

CORES = os.sched_getaffinity(0)
os.sched_setaffinity(0, {min(CORES)})  # before any library sizes its pool of threads

import formulas  # noqa: E402
import numpy as np  # noqa: E402
import specialists  # noqa: E402
from commands import print_commands  # noqa: E402
from frameworks import Formula, Peer, peers_of  # noqa: E402
from rows import MAKERS, Array  # noqa: E402
from scipy.spatial.transform import Rotation  # noqa: E402
from subject import BATCH, PAIR, ROW, TIMING, Subject  # noqa: E402

ROUNDS, TRIAL_SECONDS, SECONDS_FOR_A_PEER = 30, 0.003, 3
TOLERANCE = 1e-4  # of the outputs' size
SLOW_ROWS = 256  # a batch, where a peer takes a millisecond a row
PLAIN = {
    "dense": formulas.dense,
    "wide": formulas.dense,
    "sparse": formulas.sparse,
    "kernel": formulas.kernel,
}
SPECTRAL = {"rotation": formulas.rotation, "covariance": formulas.covariance}


def comparable(subject: Subject, outputs: Array) -> Array:
    """Our outputs in the form that the peers give."""
    if subject.name == "rotation":
        return Rotation.from_quat(outputs).as_matrix()
    if subject.name.startswith("karcher"):
        return np.tensordot(outputs, formulas.symmetric_basis(outputs.shape[1], 1), 1)
    return outputs


def agrees(subject: Subject, theirs: Array, ours: Array) -> bool:
    """A row in a hundred may differ, since a tie between labels or at a threshold can fall either way."""
    gaps = np.abs(np.reshape(np.asarray(theirs), (len(ours), -1)) - ours.reshape(len(ours), -1)).max(1)
    return bool(np.mean(gaps <= TOLERANCE * np.abs(subject.outputs).max()) >= 0.99)


def quickest_karcher(subject: Subject, ours: Array) -> Formula:
    """The fewest steps, at the best rate, that come within the tolerance."""
    library = formulas.Library(
        np, np.asarray, lambda z: np.exp(z) / np.exp(z).sum(-1)[:, None], formulas.NUMPY.relu
    )
    for steps in range(1, 40):
        for rate in (1, 0.9, 0.8, 0.7, 0.6, 0.5):
            formula = functools.partial(formulas.karcher, tensors=subject.tensors, steps=steps, rate=rate)
            if agrees(subject, formula(library)(subject.inputs[: len(ours)]), ours):
                return formula
    raise SystemExit(f"no peer's mean converges for {subject.name}")


def rivals(subject: Subject, ours: Array) -> Callable[[Array], Iterator[Peer]]:
    name = subject.name
    if name in PLAIN | SPECTRAL:
        formula = functools.partial((PLAIN | SPECTRAL)[name], tensors=subject.tensors)
        return lambda inputs: peers_of(formula, inputs, name in PLAIN)
    if name.startswith("karcher"):
        mean = quickest_karcher(subject, ours)
        return lambda inputs: iter(
            [*peers_of(mean, inputs, False), specialists.riemann_peer(subject, inputs, TOLERANCE)]
        )
    if name == "signature":
        return functools.partial(specialists.signature_peers, subject)
    return functools.partial(specialists.tree_peers, specialists.compiled_trees(subject))


def seconds_a_call(peer: Peer) -> float:
    start, calls = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < TRIAL_SECONDS:
        peer.run()
        calls += 1
    return elapsed / calls


def race(subject: Subject, call: int, our_rows: int, peers: list[Peer], expected: Array) -> str:
    """The best trial of each, so that a busy moment counts against none."""
    for peer in peers:
        if not agrees(subject, peer.run(), expected):
            raise SystemExit(f"{peer.name} disagrees with qas on {subject.name}")
    ours, peak, times = np.inf, 0.0, {peer.name: [] for peer in peers}  # type: ignore[var-annotated]
    for _ in range(ROUNDS):
        peak = max(peak, TIMING.peak_flops())
        ours = min(ours, *(subject.seconds_a_row(call, our_rows) for _ in range(2)))
        for peer in peers:
            if sum(times[peer.name]) < SECONDS_FOR_A_PEER:
                times[peer.name].append(seconds_a_call(peer))
    each = {name: min(trials) / len(expected) for name, trials in times.items()}
    print(f"{subject.name}, {len(expected)} rows, at {peak / 1e9:.1f} GFLOP/s:", file=sys.stderr)
    print(*(f"  {name} {1e6 * seconds:.3g}" for name, seconds in each.items()), file=sys.stderr)
    best = min(each, key=each.__getitem__)
    share = f" {100 * subject.product_flops() / ours / peak:.0f}% |" if call == BATCH else ""
    return f" {1e6 * ours:.3g} |{share} {1e6 * each[best]:.3g} {best} | **{each[best] / ours:.3g}** |"


def compare(subject: Subject) -> str:
    if subject.name == "transport":
        pairs = 64
        subject.seconds_a_row(PAIR, pairs)
        peers = list(specialists.transport_peers(subject.inputs[: pairs + 1]))
        return " | | | |" + race(subject, PAIR, pairs, peers, subject.outputs.ravel()[:pairs].copy())
    rows = SLOW_ROWS if subject.name.startswith("karcher") else len(subject.inputs)
    subject.seconds_a_row(BATCH, rows)
    ours = comparable(subject, subject.outputs[:rows].copy())
    peers_for = rivals(subject, ours)
    batch = race(subject, BATCH, rows, list(peers_for(subject.inputs[:rows])), ours)
    return batch + race(subject, ROW, SLOW_ROWS, list(peers_for(subject.inputs[rows - 1 : rows])), ours[-1:])


def main() -> None:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    print("| Model | Batch | Of peak | Best peer | Ratio | One row | Best peer | Ratio |")
    print("| --- " * 8 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or [*MAKERS, "commands"]:
            if name == "commands":
                os.sched_setaffinity(0, CORES)
                print_commands(Path(folder))
            else:
                print(f"| `{name}` |{compare(Subject(name, Path(folder)))}", flush=True)


main()
