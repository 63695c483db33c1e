#!/usr/bin/env bash
# Functions, operators, subspaces and shapes against closed forms and values stored from SciPy 1.17.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

cat >cases.qas <<'END'
const v = double([3, 1, 4, 1, 5, 9]);
const unit_square = double([[1, 2, 4], [3, 7, 5]]);
fn gap(found, expected) = largest(abs(flatten(found) - flatten(expected)));
fn features_of(map, S, p) = apply_feature(map, S, p);
fn in_basis(basis_space, count, p) = features_of(coefficients(count), basis_space, p);
fn wave(x) = sin(2 * pi * x) + cos(6 * pi * x) / 2;
fn cubic(x) = x ^ 3 - 2 * x + 1;
fn rough(sizes) = reshape(sin(double(positions(product(sizes))) ^ 2), sizes);
fn parseval(S) = gap(norm(in_basis(S, S.shape, rough(S.shape))), S.speed(flatten(rough(S.shape))));
fn length_of(S, p) = S.speed(flatten(p));

fn distances() = {
  l2: gap(Written(Function(4)).distance([1, 2, 3, 4], [0, 0, 0, 0]), sqrt(7.5)),
  sup: gap(Written(Function([2, 2], norm = sup)).distance([1, -7, 3, 4], [0, 0, 0, 0]), 7),
  ramp: gap(Written(Function(3, norm = sobolev)).distance([0, 1, 2], [0, 0, 0]), sqrt(5 / 3 + 4)),
  // The differences of a wave are the wave times 2 n sin(pi / n).
  second_order: gap(length_of(Function(8, norm = sobolev, order = 2, periodic = true), sin(2 * pi * grid_points(8, true))),
                    sqrt((1 + (16 * sin(pi / 8)) ^ 2 + (16 * sin(pi / 8)) ^ 4) / 2)),
  plane: gap(length_of(Function([2, 3], norm = sobolev), unit_square), sqrt(104 / 6 + 30 / 3 + 4 * 25 / 4)),
  operator: gap(Written(Operator(2, 3)).distance([1, 2, 4, 3, 7, 5], [0, 0, 0, 0, 0, 0]), sqrt(104)),
  mean: gap(Written(Function(2, norm = sup)).mean([0.25, 0.75], [[0, 4], [4, 0]]), [3, 1]),
};

fn bases() = {
  // scipy.fft.dct, numpy.fft.rfft, and the QR factors of the Legendre polynomials' values.
  cosines: gap(in_basis(Function(6), 6, v), [3.833333333333, -1.849679368559, 1.428869016624, -0.8333333333333, 0.5892556509888, 0.9836539647744]),
  fourier: gap(in_basis(Function(6, periodic = true), 6, v),
               [3.833333333333, 0.5892556509888, -1.837117307087, -1.296362432175, -1.428869016624, 0.1666666666667]),
  legendre: gap(in_basis(Function(6, basis = legendre), 6, v),
                [3.833333333333, 1.90300514225, 1.514480370837, 0.4260064336151, 0.3086066999242, -1.131557899722]),
  haar: gap(in_basis(Function(4, basis = haar), 4, v[0..4]), [2.25, -0.25, sqrt(0.5), 0.75 * sqrt(2)]),
  hat: gap(in_basis(Function(6, basis = hat), 3, v), [3, 2.5, 9]),
  parseval: largest([parseval(Function(33, periodic = true)), parseval(Function(100, basis = legendre)), parseval(Function(23, basis = haar)),
                     parseval(Function([6, 11])), parseval(Function([7, 8], basis = haar))]),
  two_grids: gap(in_basis(Function(16, periodic = true), 9, wave(grid_points(16, true))), in_basis(Function(45, periodic = true), 9, wave(grid_points(45, true)))),
  smoothed_wave: gap(norm(features_of(sobolev_smoothing(1), Function(8, periodic = true), sin(2 * pi * grid_points(8, true)))), sqrt(0.5) / (1 + 4 * pi ^ 2)),
  smoothed_operator: gap(features_of(sobolev_smoothing(2, eigenvalues = [1, 2, 4]), Operator(2, 3), unit_square), [1, 0.5, 0.25, 3, 1.75, 5 / 16]),
  slopes: gap(features_of(with_derivatives(2), Function(3), v[0..3]), [3, 1, 4, -4, 6, 20]),
};

fn grids() = {
  // scipy.signal.resample
  even: gap(Function(6, periodic = true).resampled(v, [9]),
            [3, 0.4099776046415, 2.367742047279, 4, 1.972811203644, 1.15220480361, 5, 8.867211191715, 7.730053149111]),
  odd: gap(Function(5, periodic = true).resampled(v[0..5], [7]),
           [3, 0.3614929241374, 2.946702308064, 3.704730131311, 1.158015412585, 2.732010871464, 5.697048352439]),
  coarser: gap(Function(6, periodic = true).resampled(v, [3]), [3, 4, 5]),
  cubics: gap(Function([5, 7]).resampled(outer(cubic(grid_points(5, false)), cubic(grid_points(7, false))), [12, 4]),
              outer(cubic(grid_points(12, false)), cubic(grid_points(4, false)))),
  hats: gap(Function(3, basis = hat, periodic = true).resampled(v[0..3], [6]), [3, 2, 1, 2.5, 4, 3.5]),
  steps: gap(Function(3, basis = haar, periodic = true).resampled(v[0..3], [6]), [3, 3, 1, 1, 4, 4]),
};

const frames = [[1, 2, 0, 1, 3, -1, 2, 2, -1, 0], [2, 0, 1, 1, 0, 3, -1, 2, 1, 1]];
const outlines = [[0, 0, 2, 0, 3, 1, 1, 2, -1, 1], [1, 1, 2, 3, 0, 4, -2, 2, 0, -1]];

fn geodesics(S, written) = {
  let (p, q) = (S.parse(written[0]), S.parse(written[1]));
  let (length, near) = (S.distance(p, q), S.exp(p, S.log(p, q) / 4));
  largest([gap(norm(S.log(p, q)), length), gap(S.distance(p, near), length / 4), gap(S.distance(near, q), 0.75 * length),
           S.distance(p, S.project(S.embed(p)))])
};

fn manifolds() = {
  // scipy.linalg.subspace_angles, and the arc cosine of the preshapes' complex product.
  planes: gap(Written(Grassmann(5, 2)).distance(frames[0], frames[1]), 1.3312157195809302),
  outlines: gap(Written(Shape(5)).distance(outlines[0], outlines[1]), 0.25485980235932054),
  near_lines: gap(Written(Grassmann(3, 1)).distance([1, 0, 0], [-2, 6e-9, 0]) / 3e-9, 1),
  square_planes: gap(Written(Grassmann(4, 2)).distance([1, 0, 0, 1, 0, 0, 0, 0], [0, 0, 0, 0, 1, 0, 0, 1]), pi / sqrt(2)),
  other_basis: gap(Written(Grassmann(3, 2)).point([1, 1, 2, -1, 3, 0]), Written(Grassmann(3, 2)).point([2, 0, 1, -6, 3, -6])),
  similar: Written(Shape(3)).distance([0, 0, 1, 0, 0, 2], [5, 5, 5, 8, -1, 5]),
  mirrored: gap(Written(Shape(3)).distance([0, 0, 2, 0, 1, sqrt(3)], [0, 0, 2, 0, 1, -sqrt(3)]), pi / 2),
  mean_line: gap(Written(Grassmann(2, 1)).mean([0.75, 0.25], [[1, 0], [-cos(0.8), -sin(0.8)]]), [cos(0.2), sin(0.2)]),
  plane_geodesics: geodesics(Grassmann(5, 2), frames),
  shape_geodesics: geodesics(Shape(5), outlines),
};

// Against central differences, at a point of the embedding, where eigenvalues meet.
fn slope_gap(S, written) = {
  let (p, q) = (S.parse(written[0]), S.parse(written[1]));
  let (start, along) = (S.embed(p), rough([embedding_size(S)]));
  let f = fn(u) = S.distance(q, S.exp(S.project(u), S.log(S.project(u), q) / 3));
  gap(dot(gradient(f)(start), along), dot([step in concat([[1e-5, -1e-5]]): f(start + step * along)], [5e4, -5e4]))
};
fn slopes() = { planes: slope_gap(Grassmann(5, 2), frames), outlines: slope_gap(Shape(5), outlines) };
END

for group in distances bases grids manifolds; do
    qas calc cases.qas "$group()" >gaps.json
    holds '.[0] | all(. != null and . < 1e-11)' gaps.json
done
qas calc cases.qas 'slopes()' >gaps.json
holds '.[0] | all(. != null and . < 1e-6)' gaps.json

refuses() {
    exits 1 qas calc "$1"
    says "$2"
}
refuses 'Function([2, 3, 4])' 'one or two axes'
refuses 'Function(1)' 'at least 2 points'
refuses 'Function(8, order = 2)' 'has an order'
refuses 'Grassmann(3, 3)' 'fewer than 3'
refuses 'Grassmann(3, 2).point([1, 2, 1, 2, 1, 2])' 'do not span 2 dimensions'
refuses 'Shape(3).point([1, 2, 1, 2, 1, 2])' 'all lie at one place'

refuses_model() {
    exits 1 qas check - <<<"model refused : $1"
    says "error[$2]"
}
refuses_model 'Function(8) -> Real { features = coefficients(9); }' feature-domain
refuses_model 'Euclidean(8) -> Real { features = coefficients(4); }' feature-domain
refuses_model 'Function(8) -> Real { features = derivatives(1); }' not-injective
refuses_model 'Grassmann(3, 1) -> Real { features = identity; }' feature-discontinuous
refuses_model 'Real -> Shape(4) { mix = barycenter; }' no-global-mean

exits 0 qas check --explain - <<<'model operator : Function(32) -> Function(32);'
grep -qF 'Corollary 4.17' <(output) || fail "a space of functions is not doubling, so it has no rate"
grep -qF 'with_derivatives(1) |> pca(32)' <(output) || fail "the derivative is not among the default features"

exits 0 qas check --verify - <<'END'
space Smooth = Function([3, 2], norm = sobolev);
space Bounded = Function(4, norm = sup, periodic = true);
space Linear = Operator(2, 3);
space Planes = Grassmann(4, 2);
space Triangles = Shape(3);
END
