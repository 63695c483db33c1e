"""From the start of a process to a model that meets a task's goal on its test rows.

Each side is told how long to train, and the shortest run found that meets the goal counts. A run that
falls short is not added to the time."""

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
FIRST_STEPS, MOST_STEPS = 800, 6400
CLOSE_ENOUGH = 1.5  # the ratio of a time that succeeds to one that fails


class Run(NamedTuple):
    seconds: float
    error: float
    option: str = ""


def measures(atoms: pd.DataFrame) -> Array:
    """Padded with atoms of no weight."""
    rows, places = atoms["row"], atoms.groupby("row").cumcount()
    values = atoms[["weight", *atoms.filter(regex="^y")]].to_numpy()
    padded = np.zeros((rows.max() + 1, places.max() + 1, values.shape[1]))
    padded[rows, places] = values
    return padded


def run_ours(task: Task, option: str, scratch: Path) -> Run:
    fitted, predicted = scratch / "task.qfit", scratch / "task.csv"
    start = time.monotonic()
    qas("fit", task.folder / "model.qas", task.folder / "train.csv", *option.split(), "-o", fitted)
    seconds = time.monotonic() - start
    qas("predict", fitted, task.folder / "test.csv", "-o", predicted, *["--atoms"] * task.is_random)
    table = pd.read_csv(predicted)
    found = measures(table) if task.is_random else table.filter(regex="^y").to_numpy()
    run = Run(seconds, task.error(found), option)
    note(f"{task.name}: qas, {run}")
    return run


def run_theirs(task: Task, seconds: float, scratch: Path) -> Run:
    start, script, predicted = time.monotonic(), Path(__file__).with_name("usual.py"), scratch / "task.npy"
    end = subprocess.check_output([sys.executable, script, task.folder, str(start + seconds), predicted])
    run = Run(float(end) - start, task.error(np.load(predicted)))
    note(f"{task.name}: JAX, {run}")
    return run


def our_shortest(task: Task, scratch: Path) -> Run:
    """`--steps` enters only networks. `--time` may do better, where a learner suits the task."""
    steps, best = FIRST_STEPS, run_ours(task, f"--steps {FIRST_STEPS}", scratch)
    while best.error <= task.goal and steps > 1:
        steps //= 2
        if (shorter := run_ours(task, f"--steps {steps}", scratch)).error > task.goal:
            break
        best = shorter
    timed = run_ours(task, f"--time {best.seconds:.1f}", scratch)
    while best.error > task.goal and steps < MOST_STEPS and timed.error > task.goal:
        steps *= 2
        best = run_ours(task, f"--steps {steps}", scratch)
    if not (met := [run for run in (best, timed) if run.error <= task.goal]):
        raise SystemExit(f"qas does not meet the goal of {task.name}")
    return min(met)


def their_shortest(task: Task, ours: float, scratch: Path) -> Run:
    """It starts with our time. If GOAL times that falls short too, that run is the result."""
    failed, best = 0.0, run_theirs(task, ours, scratch)
    while best.error > task.goal and best.seconds < GOAL * ours:
        failed, allowed = best.seconds, best.seconds * max(best.error / task.goal, 1.3)
        best = run_theirs(task, allowed if CLOSE_ENOUGH * allowed < GOAL * ours else GOAL * ours, scratch)
    while best.error <= task.goal and best.seconds > CLOSE_ENOUGH * failed:
        allowed = np.sqrt(failed * best.seconds) or best.seconds / 1.4
        run = run_theirs(task, allowed, scratch)
        if run.error <= task.goal and run.seconds < best.seconds:
            best = run
        else:
            failed = run.seconds
    return best


def print_starts(tasks: list[Task], scratch: Path) -> None:
    titles = "Task", "Error wanted", "qas", "With", "Its error", "JAX", "Its error", "Ratio", "Goal"
    print_heading("Seconds from the start of the process to a model:", *titles)
    for task in tasks:
        ours = our_shortest(task, scratch)
        theirs = their_shortest(task, ours.seconds, scratch)
        ratio, goal = ratio_cells(theirs.seconds / ours.seconds, GOAL)
        over = "" if theirs.error <= task.goal else "over "
        our_cells = figure(ours.seconds), f"`{ours.option}`", figure(ours.error)
        their_cells = over + figure(theirs.seconds), figure(theirs.error)
        print_row(f"`{task.name}`", f"{task.goal:g}", *our_cells, *their_cells, over + ratio, goal)
