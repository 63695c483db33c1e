"""Times the `qas` command itself, from the start of the process to its end."""

import functools
import os
import time
from collections.abc import Callable
from unittest.mock import patch

import formulas
import numpy as np
import pandas as pd
from frameworks import onnx_peer
from subject import Subject, frame, qas
from timing import figure, print_heading, print_row, ratio_cells

TABLE_ROWS = 1_000_000
MODELS = ("dense", "rotation", "karcher8")
WAIT_GOALS, TABLE_GOAL = (0.05, 0.5, 1, 3), 3


def least_seconds(action: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)


def print_waits(subject: Subject) -> None:
    one_row, built = subject.folder / "one.csv", subject.folder / "built"
    one_row.write_text("".join(subject.table.read_text().splitlines(keepends=True)[:2]))
    commands: list[tuple[object, ...]] = [
        ("check", subject.source),
        ("predict", subject.fitted, one_row),
        ("build", subject.fitted, "--cpu", "native", "-o", built),
        ("build", subject.fitted, "-o", built),
    ]
    for title, cache in (("", ""), (", again", str(subject.folder / "cache"))):
        with patch.dict(os.environ, QAS_CACHE=cache):
            waits = [least_seconds(functools.partial(qas, *words), 3) for words in commands]
        cells = [
            f"**{t:#.2g}**" if t <= goal else f"{t:#.2g}" for t, goal in zip(waits, WAIT_GOALS, strict=True)
        ]
        print_row(f"`{subject.name}`{title}", *cells)


def print_long_table(subject: Subject) -> None:
    """The peer's imports and export are not timed, and it writes single precision's fewer digits."""
    table, ours, theirs = (subject.folder / f"{name}.csv" for name in ("long", "ours", "theirs"))
    x = np.resize(subject.inputs, (TABLE_ROWS, subject.inputs.shape[1]))
    header, _, rows = frame({"x": subject.inputs}).to_csv(index=False, float_format="%.9g").partition("\n")
    table.write_text("\n".join([header, *np.resize(np.array(rows.splitlines(), object), TABLE_ROWS), ""]))
    bound = x.astype(np.float32)
    network = onnx_peer(functools.partial(formulas.dense, tensors=subject.tensors), bound[None])

    def peer() -> None:
        bound[:] = pd.read_csv(table, dtype=np.float32)
        pd.DataFrame(network.run()).to_csv(theirs, index=False)

    peer_seconds = least_seconds(peer, 1)
    seconds = least_seconds(lambda: qas("predict", subject.fitted, table, "-o", ours), 2)
    np.testing.assert_allclose(pd.read_csv(theirs, nrows=4096), pd.read_csv(ours, nrows=4096), atol=1e-3)
    print_heading("Seconds for a million CSV rows:", "Model", "qas", "pandas, ONNX Runtime", "Ratio", "Goal")
    ratio = ratio_cells(peer_seconds / seconds, TABLE_GOAL)
    print_row(f"`{subject.name}`", figure(seconds), figure(peer_seconds), *ratio)


def print_commands(subjects: list[Subject]) -> None:
    titles = "`check`", "`predict`, one row", "`build`, one CPU", "`build`"
    print_heading("Seconds for a command:", "Model", *titles)
    for subject in subjects:
        print_waits(subject)
    print_row("Goal", *(f"{goal:g}" for goal in WAIT_GOALS))
    print_long_table(subjects[0])
