"""From the start of a process to a model that meets a task's goal on its test rows.

Each side is told how long to train, and the shortest run that meets the goal counts."""

import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from rows import Array
from subject import qas
from tasks import Task
from timing import figure, note, print_heading, print_row, ratio_cells

GOAL = 10
STEPS = 100, 200, 400, 800, 1600, 3200
HALVINGS = 2  # of the range in which the peer's time lies


class Run(NamedTuple):
    seconds: float
    error: float


def measures(atoms: pd.DataFrame) -> Array:
    """Padded with atoms of no weight."""
    rows, places = atoms["row"], atoms.groupby("row").cumcount()
    values = atoms[["weight", *atoms.filter(regex="^y")]].to_numpy()
    padded = np.zeros((rows.max() + 1, places.max() + 1, values.shape[1]))
    padded[rows, places] = values
    return padded


def run_ours(task: Task, steps: int, scratch: Path) -> Run:
    fitted, predicted = scratch / "task.qfit", scratch / "task.csv"
    start = time.monotonic()
    qas("fit", task.folder / "model.qas", task.folder / "train.csv", "--steps", steps, "-o", fitted)
    seconds = time.monotonic() - start
    qas("predict", fitted, task.folder / "test.csv", "-o", predicted, *["--atoms"] * task.is_random)
    table = pd.read_csv(predicted)
    run = Run(seconds, task.error(measures(table) if task.is_random else table.filter(regex="^y").to_numpy()))
    note(f"{task.name}: qas, {steps} steps, {run}")
    return run


def run_theirs(task: Task, seconds: float, scratch: Path) -> Run:
    start, script, predicted = time.monotonic(), Path(__file__).with_name("usual.py"), scratch / "task.npy"
    end = subprocess.check_output([sys.executable, script, task.folder, str(start + seconds), predicted])
    run = Run(float(end) - start, task.error(np.load(predicted)))
    note(f"{task.name}: JAX, {run}")
    return run


def their_shortest(task: Task, ours: float, scratch: Path) -> Run:
    """It gets our time, and then GOAL times that; if that falls short too, it is the result."""
    failed, best = ours, run_theirs(task, ours, scratch)
    if best.error > task.goal:
        best = run_theirs(task, GOAL * ours, scratch)
    else:
        failed = ours / 4
    for _ in range(HALVINGS if best.error <= task.goal else 0):
        run = run_theirs(task, np.sqrt(failed * best.seconds), scratch)
        failed, best = (failed, run) if run.error <= task.goal else (run.seconds, best)
    return best


def print_starts(tasks: list[Task], scratch: Path) -> None:
    titles = "Task", "Error wanted", "qas", "`--steps`", "Its error", "JAX", "Its error", "Ratio", "Goal"
    print_heading("Seconds from the start of the process to a model:", *titles)
    for task in tasks:
        for steps in STEPS:
            if (ours := run_ours(task, steps, scratch)).error <= task.goal:
                break
        else:
            raise SystemExit(f"qas does not meet the goal of {task.name}")
        theirs = their_shortest(task, ours.seconds, scratch)
        ratio, goal = ratio_cells(theirs.seconds / ours.seconds, GOAL)
        over = "" if theirs.error <= task.goal else "over "
        our_cells = figure(ours.seconds), str(steps), figure(ours.error)
        their_cells = over + figure(theirs.seconds), figure(theirs.error)
        print_row(f"`{task.name}`", f"{task.goal:g}", *our_cells, *their_cells, over + ratio, goal)
