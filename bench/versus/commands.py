"""Times the `qas` command itself, from the start of the process to its end."""

import time
from collections.abc import Callable
from pathlib import Path

import formulas
import numpy as np
import pandas as pd
from frameworks import TORCH, onnx_peer
from subject import Subject, frame, qas

TABLE_ROWS = 1_000_000
MODELS = ("dense", "rotation", "karcher8")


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
    waits = [least_seconds(lambda words=words: qas(*words), 3) for words in commands]  # type: ignore[misc]
    print(f"| `{subject.name}` |", *(f"{wait:.3f} |" for wait in waits), flush=True)


def print_long_table(subject: Subject) -> None:
    """The peer's imports and export are not timed, and it writes single precision's fewer digits."""
    table, ours, theirs = (subject.folder / f"{name}.csv" for name in ("long", "ours", "theirs"))
    x = np.resize(subject.inputs, (TABLE_ROWS, subject.inputs.shape[1]))
    header, _, rows = frame({"x": subject.inputs}).to_csv(index=False, float_format="%.9g").partition("\n")
    table.write_text("\n".join([header, *np.resize(np.array(rows.splitlines(), object), TABLE_ROWS), ""]))
    bound = x.astype(np.float32)
    network = onnx_peer(formulas.dense(TORCH, subject.tensors), bound)

    def peer() -> None:
        bound[:] = pd.read_csv(table, dtype=np.float32)
        pd.DataFrame(network.run()).to_csv(theirs, index=False)

    peer_seconds = least_seconds(peer, 1)
    seconds = least_seconds(lambda: qas("predict", subject.fitted, table, "-o", ours), 2)
    np.testing.assert_allclose(pd.read_csv(theirs, nrows=4096), pd.read_csv(ours, nrows=4096), atol=1e-3)
    print(f"\nA million CSV rows: {seconds:.2f} s; pandas and ONNX Runtime: {peer_seconds:.2f} s.")


def print_commands(folder: Path) -> None:
    print("\n| Model | `check` | `predict`, one row | `build`, one CPU | `build` |\n" + "| --- " * 5 + "|")
    subjects = [Subject(name, folder) for name in MODELS]
    for subject in subjects:
        print_waits(subject)
    print_long_table(subjects[0])
