"""Times the cases of cases.txt. Each stage prints a table, and all need `prepare` to have been run."""

import argparse
import ctypes
import fnmatch
import json
import os
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from points import Points, paired_points, write_space_files

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build/release"
MOST_ROWS, MOST_NUMBERS, FEWEST_ROWS = 1024, 300_000, 32
STEPS, GROWTH = 10, 10
TRIAL_SECONDS = 0.03
BATCH, ROW = range(2)  # as in bench/timing.c


@dataclass
class Cost:
    seconds: float
    processor_seconds: float
    megabytes: float


def qas(*words: object) -> Cost:
    """Linux counts a parent's memory towards its child's peak, so the figure comes through GNU time."""
    start, before = time.perf_counter(), os.times()
    command = ["time", "--format=%M", str(BUILD / "qas"), *map(str, words)]
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=False)
    seconds, after = time.perf_counter() - start, os.times()
    if done.returncode:
        raise SystemExit(f"{' '.join(command)}\n{done.stderr}")
    return Cost(seconds, sum(after[2:4]) - sum(before[2:4]), int(done.stderr.split()[-1]) / 1024)


def column_names(name: str, width: int) -> list[str]:
    return [name] if width == 1 else [f"{name}_{i}" for i in range(width)]


def column_formats(points: Points) -> list[str]:
    width = points.values.shape[1]
    return list(points.formats * width)[:width]


@dataclass
class Case:
    name: str
    source: str
    target: str
    settings: str
    options: str
    precision: str
    folder: Path

    def __post_init__(self) -> None:
        self.source = "Euclidean(4)" if self.source == "V" else self.source
        path = re.fullmatch(r"Path\((\d+), (\d+)\)", self.source)
        self.channels, self.steps = map(int, path.groups()) if path else (0, 0)
        self.model = f"{self.name}_{self.precision}"
        self.declaration, self.fitted = (self.folder / f"{self.model}.{end}" for end in ("qas", "qfit"))
        self.inputs = self.folder / f"{self.name}.npy"
        self.table, self.one_row, self.long_table = (
            self.folder / f"{self.name}{end}.csv" for end in ("", "_one", "_long")
        )

    def option(self, name: str, default: int) -> int:
        found = re.search(rf"--{name} (\d+)", self.options)
        return int(found[1]) if found else default

    def rows(self) -> int:
        width = sum(side.values.size for side in paired_points(self.source, self.target, 1))
        return self.option("rows", int(np.clip(MOST_NUMBERS // width // 16 * 16, FEWEST_ROWS, MOST_ROWS)))

    def write_table(self, table: Path, rows: int) -> Points:
        x, y = paired_points(self.source, self.target, rows)
        names, left, right = column_names("x", x.values.shape[1]), x, y.values
        if self.steps:
            ids = np.repeat(np.arange(rows), self.steps)
            names = ["id", "step", *column_names("x", self.channels)]
            left, right = Points(np.column_stack([ids, x.values.reshape(len(ids), -1)])), y.values[ids]
        header = ",".join(names + column_names("y", right.shape[1]))
        formats = column_formats(left) + column_formats(y)
        np.savetxt(table, np.hstack([left.values, right]), formats, ",", header=header, comments="")
        return x

    def write_files(self) -> None:
        source = f'Path({self.channels}, id = "id", time = "step")' if self.steps else self.source
        settings = [f"precision = {self.precision}", *filter(None, self.settings.split("; "))]
        settings += [] if "approximator" in self.settings else ["approximator = mlp(32)"]
        self.declaration.write_text(
            f"model {self.model} : {source} -> {self.target} {{ {'; '.join(settings)}; }}\n"
        )
        if not self.inputs.exists():
            self.write_table(self.one_row, 1)
            np.save(
                self.inputs, np.ascontiguousarray(self.write_table(self.table, self.rows()).values, float)
            )

    def fit(self, table: Path, output: Path) -> Cost:
        return qas(
            "fit",
            self.declaration,
            table,
            "--steps",
            self.option("steps", STEPS),
            "--threads",
            1,
            "-o",
            output,
        )

    def build(self, folder: Path) -> Cost:
        return qas("build", self.fitted, "--cpu", "native", "-o", folder)

    def predict(self, table: Path) -> Cost:
        return qas("predict", self.fitted, table)


def prepare(case: Case) -> list[float]:
    case.write_files()
    return [cost.processor_seconds for cost in (case.fit(case.table, case.fitted), case.build(case.folder))]


def library(case: Case) -> list[float]:
    timing = ctypes.CDLL(str(BUILD / "libbench_timing.so")).seconds_a_row
    timing.restype = ctypes.c_double
    built = ctypes.CDLL(str(case.folder / f"lib{case.model}.so"))
    describe, work_bytes = built[f"{case.model}_describe"], built[f"{case.model}_work_bytes"]
    describe.restype, work_bytes.restype = ctypes.c_char_p, ctypes.c_size_t
    x = np.load(case.inputs)
    y = np.zeros((len(x), json.loads(describe())["output_size"]))
    lengths, work = np.full(len(x), case.steps, np.uintp), np.zeros(work_bytes(), np.uint8)
    addresses = (x.ctypes.data, lengths.ctypes.data if case.steps else None, y.ctypes.data, work.ctypes.data)

    def trial(call: int, rows: int) -> float:
        entry = built[f"{case.model}_{'predict' if call == ROW else 'predict_batch'}"]
        sizes = map(ctypes.c_size_t, (rows, x.shape[1], y.shape[1]))
        return float(timing(entry, call, *sizes, *map(ctypes.c_void_p, addresses)))

    def microseconds(call: int, rows: int) -> float:
        end, best = time.perf_counter() + TRIAL_SECONDS, trial(call, rows)
        while time.perf_counter() < end:
            best = min(best, trial(call, rows))
        return 1e6 * best

    many = int(np.clip(TRIAL_SECONDS / trial(ROW, 2) // 32 * 32, 32, len(x)))
    calls = ((ROW, many // 4), (BATCH, 1), (BATCH, 7), (BATCH, many))
    return [*(microseconds(*call) for call in calls), work.size / 1024]


def commands(case: Case) -> list[float]:
    scratch = case.folder / "scratch"
    costs = (
        case.fit(case.table, scratch.with_suffix(".qfit")),
        case.build(scratch),
        case.predict(case.one_row),
    )
    return [case.rows(), *(cost.seconds for cost in costs)]


def lengthen(case: Case) -> list[float]:
    case.write_table(case.long_table, GROWTH * case.rows())
    return [case.long_table.stat().st_size / 2**20]


def growth(case: Case) -> list[float]:
    tables, output = (case.table, case.long_table), case.folder / "scratch.qfit"
    costs = [case.fit(table, output) for table in tables] + [case.predict(table) for table in tables]
    return [case.rows(), *(figure for cost in costs for figure in (cost.seconds, cost.megabytes))]


GROWTH_COLUMNS = [
    f"{run}{rows}, {unit}" for run in ("fit", "predict") for rows in ("", " tenfold") for unit in ("s", "MB")
]
STAGES: dict[str, tuple[Callable[[Case], list[float]], list[str]]] = {
    "prepare": (prepare, ["fit, processor s", "build, processor s"]),
    "library": (library, ["`_predict`, µs", "batch of 1", "of 7, a row", "of many, a row", "work, KiB"]),
    "commands": (commands, ["rows", "fit, s", "build, s", "predict one row, s"]),
    "lengthen": (lengthen, ["long table, MB"]),
    "growth": (growth, ["rows", *GROWTH_COLUMNS]),
}


def cases(patterns: list[str], precisions: list[str], folder: Path) -> Iterator[Case]:
    for line in Path(__file__).with_name("cases.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            name, source, target, settings, options = (
                cell.strip() for cell in [*line.split(" | "), "", ""][:5]
            )
            if any(fnmatch.fnmatch(name, pattern) for pattern in patterns):
                yield from (
                    Case(name, source, target, settings, options, each, folder) for each in precisions
                )


def figure(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/sweep", description=__doc__)
    parser.add_argument("stage", choices=STAGES, help="`growth` needs `lengthen` too")
    parser.add_argument("names", nargs="*", default=["*"], help="of cases, with * and ?")
    parser.add_argument("--precision", choices=["single", "double"], help="both, by default")
    parser.add_argument("--folder", type=Path, default=ROOT / "build/sweep", help="for what is prepared")
    options = parser.parse_args()
    options.folder = options.folder.resolve()
    options.folder.mkdir(parents=True, exist_ok=True)
    write_space_files(ROOT / "tests/graphs", options.folder)
    chosen = list(
        cases(
            options.names, [options.precision] if options.precision else ["single", "double"], options.folder
        )
    )
    if not chosen:
        parser.error("no case has such a name")
    stage, columns = STAGES[options.stage]
    print("| Case | Precision |", " | ".join(columns), "|\n" + "| --- " * (2 + len(columns)) + "|")
    for case in chosen:
        print(f"| `{case.name}` | {case.precision} |", " | ".join(map(figure, stage(case))), "|", flush=True)


if __name__ == "__main__":
    main()
