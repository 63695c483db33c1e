"""Writes cases.jsonl: expressions for `qas calc`, with the values that other libraries give.

The tests read only that file. To rewrite it, in a virtual environment:

    pip install geomstats==2.8.0 pyriemann==0.12 POT==0.9.7.post1 scipy 'numpy<2.3' setuptools wheel
    pip install --no-build-isolation iisignature
    python tests/reference/generate.py
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import iisignature
import numpy as np
import ot
from geomstats.geometry.hyperboloid import Hyperboloid
from geomstats.geometry.hypersphere import Hypersphere
from geomstats.geometry.poincare_ball import PoincareBall
from geomstats.geometry.special_orthogonal import SpecialOrthogonal
from geomstats.learning.frechet_mean import FrechetMean
from pyriemann.geometry.distance import distance
from pyriemann.geometry.geodesic import geodesic
from pyriemann.geometry.mean import mean_logeuclid, mean_riemann
from scipy import optimize, stats
from scipy.spatial import distance as spatial
from scipy.spatial.transform import Rotation, Slerp

Array: TypeAlias = Any  # of NumPy, which the linter runs without

WEIGHTS = np.array([0.1, 0.2, 0.3, 0.4])


@dataclass
class Case:
    source: str
    expression: str
    expected: Array
    tolerance: float = 1e-11


def literal(value: Array) -> str:
    return json.dumps(np.asarray(value).tolist())


def call(space: str, member: str, *arguments: Array) -> str:
    return f"{space}.{member}({', '.join(a if isinstance(a, str) else literal(a) for a in arguments)})"


def draw(seed: int, *shape: int) -> Array:
    """Normal numbers with two decimals, to keep the file small."""
    return np.random.default_rng(seed).normal(size=shape).round(2)


def unit(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def frechet_mean(space: Any, points: Array) -> Array:
    estimator = FrechetMean(space).set(max_iter=5000, epsilon=1e-26, init_step_size=0.5)
    return estimator.fit(points, weights=WEIGHTS).estimate_


def vectors() -> Iterator[Case]:
    p, q = draw(1, 2, 5)
    for norm, metric in [("l1", spatial.cityblock), ("l2", spatial.euclidean), ("linf", spatial.chebyshev)]:
        yield Case("SciPy", call(f"Euclidean(5, norm = {norm})", "distance", p, q), metric(p, q))
    p, q = np.sort(p), np.sort(q)
    yield Case("POT", call("Quantiles(5)", "distance", p, q), ot.wasserstein_1d(p, q, p=2) ** 0.5)
    nearest = ot.utils.proj_simplex(q / 2)
    yield Case("POT", call("Simplex(5)", "project", q / 2), nearest)


def spheres() -> Iterator[Case]:
    sphere, points = Hypersphere(3), unit(draw(2, 4, 4) + np.array([2, 0, 0, 0])).round(3)
    p, q = unit(points[:2])
    yield Case("geomstats", call("Sphere(3)", "distance", *points[:2]), sphere.metric.dist(p, q))
    yield Case("geomstats", call("Sphere(3)", "log", *points[:2]), sphere.metric.log(q, p))
    mean = frechet_mean(sphere, unit(points))
    yield Case("geomstats", call("Sphere(3)", "mean", WEIGHTS, points), mean, 1e-7)
    cap = f"Ball(Sphere(3), {literal([1, 0, 0, 0])}, 1.5)"
    yield Case("geomstats", call(cap, "mean", WEIGHTS, points), mean, 1e-7)

    places = np.array([[48.86, 2.35], [-33.87, 151.21]])
    on_earth = Hypersphere(2).spherical_to_extrinsic(np.radians(places * [-1, 1] + [90, 0]))
    expected = 6371 * Hypersphere(2).metric.dist(*on_earth)
    yield Case("geomstats", call("Sphere(2, layout = latlon, radius = 6371)", "distance", *places), expected)

    angles = np.array([350, 20, 300, 75])
    expected = stats.circmean(angles, high=360)
    yield Case("SciPy", call("Circle(period = 360)", "mix", "projected", [0.25] * 4, angles), expected)


def hyperbolic() -> Iterator[Case]:
    ball, points = PoincareBall(3), (draw(3, 4, 3) / 4).round(3)
    space = "Hyperbolic(3, layout = ball)"
    yield Case("geomstats", call(space, "distance", *points[:2]), ball.metric.dist(*points[:2]))
    yield Case("geomstats", call(space, "mean", WEIGHTS, points), frechet_mean(ball, points), 1e-7)

    sheet, across = Hyperboloid(2), 2 * draw(4, 4, 2)
    points = np.column_stack([np.sqrt(1 + (across**2).sum(axis=1)), across])
    space, written = "Hyperbolic(2, layout = hyperboloid)", np.column_stack([points[:, 0].round(2), across])
    yield Case("geomstats", call(space, "distance", *written[:2]), sheet.metric.dist(*points[:2]))
    yield Case("geomstats", call(space, "mean", WEIGHTS, written), frechet_mean(sheet, points), 1e-7)
    between = sheet.metric.exp(0.3 * sheet.metric.log(points[1], points[0]), points[0])
    yield Case("geomstats", call(space, "geodesic", *written[:2], 0.3), between, 1e-9)


def rotations() -> Iterator[Case]:
    axes = (draw(5, 4, 3) * 0.6 + [0, 0, 1]).round(2)
    turns = Rotation.from_rotvec(axes)
    angle = (turns[0].inv() * turns[1]).magnitude()
    layouts = {
        "rotvec": axes,
        "xyzw": turns.as_quat(),
        "wxyz": turns.as_quat(scalar_first=True),
        "matrix": turns.as_matrix().reshape(4, 9),
    }
    for layout, written in layouts.items():
        expression = call(f"Rotation(layout = {layout})", "embed", written[0])
        yield Case("SciPy", expression, turns[0].as_matrix().ravel())
    space = "Rotation(layout = rotvec)"
    yield Case("SciPy", call(space, "distance", *axes[:2]), angle)
    yield Case("SciPy", call(space, "geodesic", *axes[:2], 0.3), Slerp([0, 1], turns[:2])(0.3).as_rotvec())
    yield Case("SciPy", call(space, "mix", "projected", WEIGHTS, axes), turns.mean(WEIGHTS).as_rotvec())
    mean = Rotation.from_matrix(frechet_mean(SpecialOrthogonal(3), turns.as_matrix()))
    yield Case("geomstats", call(space, "mean", WEIGHTS, axes), mean.as_rotvec(), 1e-7)

    shifts = draw(6, 2, 3)
    expected = np.hypot(angle, spatial.euclidean(*shifts) / 2)
    poses = np.concatenate([turns[:2].as_matrix(), shifts[:, :, None]], axis=2).reshape(2, 12)
    yield Case("SciPy", call("Pose(layout = matrix, length_scale = 2)", "distance", *poses), expected)
    poses = np.column_stack([shifts, turns[:2].as_quat()])
    yield Case("SciPy", call("Pose(layout = xyzw, length_scale = 2)", "distance", *poses), expected)


def matrices() -> Iterator[Case]:
    factors = draw(7, 4, 3, 4)
    points = (factors @ factors.transpose(0, 2, 1) + 0.1 * np.eye(3)).round(2)
    affine = mean_riemann(points, tol=1e-14, maxiter=1000, sample_weight=WEIGHTS)
    logarithmic = mean_logeuclid(points, sample_weight=WEIGHTS)
    bures = ot.gaussian.bures_barycenter_fixpoint(points, WEIGHTS, num_iter=1000, eps=1e-14)
    for metric, name, layout, entries, source, mean in [
        ("affine", "riemann", "upper", np.triu_indices(3), "pyRiemann", affine),
        ("log_euclidean", "logeuclid", "lower", np.tril_indices(3), "pyRiemann", logarithmic),
        ("bures", "wasserstein", "diagonal_first", ([0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]), "POT", bures),
    ]:
        space, written = f"SPD(3, layout = {layout}, metric = {metric})", [p[entries] for p in points]
        yield Case("pyRiemann", call(space, "distance", *written[:2]), distance(*points[:2], metric=name))
        between = geodesic(*points[:2], 0.3, metric=name)
        yield Case("pyRiemann", call(space, "geodesic", *written[:2], 0.3), between[entries], 1e-9)
        yield Case(source, call(space, "mean", WEIGHTS, written), mean[entries], 1e-9)


def scrambled(rows: int, columns: int, salt: int, modulus: int) -> tuple[str, Array]:
    """Whole numbers below `modulus`, as an expression and as its value, so that large problems stay short."""
    formula = f"((i * {columns} + j + {salt}) * (i * 31 + j * 17 + 7) % 1009) % {modulus}"
    i, j = np.indices((rows, columns))
    values = ((i * columns + j + salt) * (i * 31 + j * 17 + 7) % 1009) % modulus
    return f"[i in {rows}, j in {columns}: double({formula})]", values.astype(float)


def measure(points: int, dimension: int, salt: int, modulus: int) -> tuple[str, Array, Array]:
    """An expression for weighted points in the layout of `Measure`, with its weights and points."""
    table, values = scrambled(points, 1 + dimension, salt, modulus)
    mass = values[:, 0].sum()
    expression = f"flatten({table} / {literal([mass] + [1] * dimension)})"
    return expression, values[:, 0] / mass, values[:, 1:]


def measures() -> Iterator[Case]:
    # A small modulus gives zero weights, repeated points and ties.
    for m, n, modulus in [(1, 6, 97), (7, 5, 97), (40, 40, 4), (150, 90, 997)]:
        (a, v, p), (b, w, q) = measure(m, 1, 3, modulus), measure(n, 1, 50, modulus)
        expected = stats.wasserstein_distance(p[:, 0], q[:, 0], v, w)
        yield Case("SciPy", call(f"Measure(Real, {m})", "distance", a, b), expected)
        gaps = abs(p - q.T) % 24
        expected = ot.emd2(v, w, np.minimum(gaps, 24 - gaps))
        yield Case("POT", call(f"Measure(Circle(period = 24), {m})", "distance", a, b), expected)
        (a, v, p), (b, w, q) = measure(m, 2, 3, modulus), measure(n, 2, 50, modulus)
        expected = ot.emd2(v, w, spatial.cdist(p, q))
        yield Case("POT", call(f"Measure(Euclidean(2), {m})", "distance", a, b), expected)
    (a, v, p), (b, w, q) = measure(30, 2, 5, 7), measure(30, 2, 9, 7)
    expected = ot.emd2(v, w, spatial.cdist(p, q, "cityblock") ** 0.5)
    yield Case(
        "POT", call("Measure(Snowflake(Euclidean(2, norm = l1), 0.5), 30)", "distance", a, b), expected
    )
    yield Case("POT", call("Measure(Euclidean(2), 30)", "distance", a, a), ot.emd2(v, v, spatial.cdist(p, p)))

    other = np.array([0.5, 0, 0.5, 0])
    expected = ot.emd2(WEIGHTS, other, 1 - np.eye(4))
    yield Case("POT", call("Measure(Labels(0, 1, 2, 3))", "distance", WEIGHTS, other), expected)
    corners = np.array([[0, 0], [0, 1], [3, 0], [3, 1]])
    space = "Measure({ a: Scaled(Labels(0, 1), 3), b: Labels(0, 1) })"
    other = np.array([0.7, 0, 0, 0.3])
    expected = ot.emd2(WEIGHTS, other, spatial.cdist(corners, corners))
    yield Case("POT", call(space, "distance", WEIGHTS, other), expected)


def transport() -> Iterator[Case]:
    """Costs that are no metric. With equal weights every basis is degenerate, as in an assignment."""
    for n, modulus in [(2, 5), (60, 1), (60, 2), (100, 11), (200, 1009)]:
        table, costs = scrambled(n, n, 1, modulus)
        table, costs = f"({table} + 1)", costs + 1
        expected = costs[optimize.linear_sum_assignment(costs)].mean()
        weights = f"double(ones({n})) / {n}"
        yield Case("SciPy", f"transport_cost({weights}, {weights}, {table})", expected)
    for m, n, power in [(300, 7, 1), (7, 300, 1), (120, 130, 1), (50, 60, 3)]:
        table, costs = scrambled(m, n, 2, 1009)
        (rows, v), (columns, w) = scrambled(1, m, 3, 5), scrambled(1, n, 4, 1009)
        first, second = f"{rows}[0] / {v.sum()}", f"{columns}[0] ^ {power} / {(w**power).sum()}"
        expected = ot.emd2(v[0] / v.sum(), w[0] ** power / (w**power).sum(), (costs + 1) ** power)
        yield Case("POT", f"transport_cost({first}, {second}, ({table} + 1) ^ {power})", expected, 1e-9)


def signatures() -> Iterator[Case]:
    for channels, depth in [(1, 3), (2, 5), (3, 4), (5, 2)]:
        path = draw(channels, 7, channels)
        yield Case("iisignature", f"signature_of({literal(path)}, {depth})", iisignature.sig(path, depth))
        if channels == 1:
            continue
        basis = iisignature.prepare(channels, depth, "S")
        whole, first, second = (iisignature.logsig(part, basis) for part in (path, path[:4], path[3:]))
        yield Case("iisignature", f"log_signature_of({literal(path)}, {depth})", whole, 1e-6)
        yield Case("iisignature", call(f"Carnot({channels}, {depth})", "product", first, second), whole, 1e-5)


def main() -> None:
    with Path(__file__).with_name("cases.jsonl").open("w") as file:
        for group in [vectors, spheres, hyperbolic, rotations, matrices, measures, transport, signatures]:
            for case in group():
                case.expected = np.asarray(case.expected).tolist()
                print(json.dumps(vars(case)), file=file)


if __name__ == "__main__":
    main()
