"""Prepares the parts of the benchmark that are asked for, and then times them; see bench/run."""

import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CORES = os.sched_getaffinity(0)
os.sched_setaffinity(0, {min(CORES)})  # before any library sizes its pool of threads

import commands  # noqa: E402
import specialists  # noqa: E402
import steps  # noqa: E402
from predictions import TREES, heats_of, print_predictions  # noqa: E402
from rows import MAKERS  # noqa: E402
from starts import print_starts  # noqa: E402
from subject import Subject  # noqa: E402
from tasks import Task  # noqa: E402

PARTS = {name: (name,) for name in MAKERS} | {"steps": steps.MODELS, "commands": commands.MODELS}


def print_parts(parts: list[str], scratch: Path) -> None:
    """The other cores fit our models and compile TL2cgen's, while this one prepares the other peers. Nothing
    is timed until all are ready."""
    names = [name for name in MAKERS if any(name in PARTS[part] for part in parts)]
    models = [name for name in names if name in parts]
    others = CORES - {min(CORES)} or CORES
    with ThreadPoolExecutor(1, initializer=os.sched_setaffinity, initargs=(0, others)) as helper:
        fits = {name: helper.submit(Subject, name, scratch) for name in names}
        trees = helper.map(lambda name: specialists.compiled_trees(fits[name].result()), {*TREES} & {*models})
        heats = {name: heats_of(fits[name].result()) for name in models if name not in TREES}
        trained = [fits[name].result() for name in steps.MODELS if "steps" in parts]
        contests = [(subject, steps.rivals_of(subject)) for subject in trained]
        list(trees)
    heats |= {name: heats_of(fits[name].result()) for name in models if name in TREES}
    if models:
        print_predictions([heats[name] for name in models])
    if contests:
        steps.print_steps(contests)
    os.sched_setaffinity(0, CORES)
    if "commands" in parts:
        commands.print_commands([fits[name].result() for name in commands.MODELS])


def main() -> None:
    words = sys.argv[1:] or ["all"]
    tasks = [Task(Path(word)) for word in words if word not in (*PARTS, "all")]
    with tempfile.TemporaryDirectory() as scratch:
        print_parts([part for part in PARTS if part in words or "all" in words], Path(scratch))
        if tasks:
            print_starts(tasks, Path(scratch))


main()
