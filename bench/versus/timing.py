"""Timing rivals in turn, and the tables that show the results."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from rows import Array

ROUNDS, TRIAL_SECONDS, SECONDS_FOR_A_RUNNER = 30, 0.003, 1
FAR_BEHIND = 3  # times the leader's time


@dataclass
class Runner:
    """qas or a peer, ready to run on inputs that are already in its own form."""

    name: str
    units: int  # the rows or steps that one run covers
    run: Callable[[], Array]  # gives the outputs
    clocked: Callable[[], float] | None = None  # a run that times itself, without the interpreter
    trials: list[float] = field(default_factory=list)
    spent: float = 0

    def take_trial(self) -> None:
        start, runs, clocked = time.perf_counter(), 0, 0.0
        while (elapsed := time.perf_counter() - start) < TRIAL_SECONDS:
            if self.clocked:
                clocked += self.clocked()
            else:
                self.run()
            runs += 1
        self.trials.append((clocked or elapsed) / runs / self.units)
        self.spent += elapsed

    @property
    def seconds(self) -> float:
        """For a unit, in the best trial, so that a busy moment counts against nobody."""
        return min(self.trials)


def quickest(runners: list[Runner]) -> Runner:
    return min(runners, key=lambda runner: runner.seconds)


def take_turns(*groups: list[Runner]) -> None:
    """Only the quickest of each group is wanted, so those far behind it drop out."""
    for _ in range(ROUNDS):
        for group in groups:
            for runner in group:
                if len(runner.trials) < 2 or (
                    runner.spent < SECONDS_FOR_A_RUNNER
                    and runner.seconds < FAR_BEHIND * quickest(group).seconds
                ):
                    runner.take_trial()


def note(*words: object) -> None:
    print(*words, file=sys.stderr, flush=True)


def figure(number: float) -> str:
    return f"{number:,.0f}" if number >= 99.95 else f"{number:#.3g}"


def ratio_cells(ratio: float, goal: float | None) -> list[str]:
    """The ratio, in bold if it meets its goal; and the goal."""
    return [f"**{figure(ratio)}**" if goal and ratio >= goal else figure(ratio), f"{goal:g}" if goal else ""]


def print_row(*cells: str) -> None:
    print("|", *(f"{cell} |".lstrip() for cell in cells), flush=True)


def print_heading(caption: str, *titles: str) -> None:
    print(f"\n{caption}\n")
    print_row(*titles)
    print_row(*["---"] * len(titles))
