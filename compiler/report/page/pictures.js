// One function for each kind of picture in stdlib/pictures.qas. Each is given the picture and its field.

const rowText = row => `${placeText(row.line)}, error ${figureText(row.error, 3)}`;
const sidesKey = () => legend(["truth", "prediction"]);
const bothSides = row => [row.truth, row.prediction];

// So many rows, evenly from the least error to the largest.
function acrossErrors(rows, count) {
  const sorted = [...rows].sort((a, b) => a.error - b.error), taken = Math.min(count, rows.length);
  return upto(taken).map(i => sorted[Math.round((i * (sorted.length - 1)) / Math.max(1, taken - 1))]);
}
const rankedNote = () => note("The rows run evenly from the least error to the largest, among those sampled.");

const joinedPair = (row, places) =>
  [stroke(places, "link"), dot(places[0], TRUTH, rowText(row)), dot(places.at(-1), PREDICTION, rowText(row))];

function scatter({ rows, title }, field) {
  const MOST = 6, size = rows[0].truth.length;
  const panel = i => {
    const values = rows.flatMap(row => [row.truth[i], row.prediction[i]]), ends = extent(values);
    return figure(plot({ name: "truth", values }, { name: "prediction", values }, at =>
      [stroke(ends.map(end => at(end, end)), "guide"), rows.map(row => dot(at(row.truth[i], row.prediction[i]), 0, rowText(row)))], 330, 300),
      size > 1 && (!title && size === field.width ? field.columns[i] : `coordinate ${i + 1}`));
  };
  return [figures(upto(Math.min(size, MOST)).map(panel)), size > MOST && note(`The first ${MOST} of ${size} coordinates.`)];
}

function circle({ rows, scale }) {
  const polar = (turns, radius) => [170 + radius * Math.sin(2 * Math.PI * turns), 165 - radius * Math.cos(2 * Math.PI * turns)];
  const miss = row => row.prediction[0] - row.truth[0] - Math.round(row.prediction[0] - row.truth[0]);
  const spiral = row => upto(13).map(k => polar(row.truth[0] + (miss(row) * k) / 12, 135 - (55 * k) / 12));
  const angle = row => scale * (row.truth[0] - Math.floor(row.truth[0]));
  return [sidesKey(), figures(
    figure(drawing(340, 330, [135, 80].map(r => svg("circle", { cx: 170, cy: 165, r, class: "rule" })),
      upto(4).map(k => label(...polar(k / 4, 152), figureText((scale * k) / 4, 3), "middle", { dy: 4 })),
      acrossErrors(rows, 150).map(row => joinedPair(row, spiral(row)))), "A straight spoke is an exact prediction."),
    figure(plot({ name: "truth", values: [0, scale] }, { name: "prediction − truth", values: [0, ...rows.map(row => scale * miss(row))] },
      at => [stroke([at(0, 0), at(scale, 0)], "guide"), rows.map(row => dot(at(angle(row), scale * miss(row)), 0, rowText(row)))], 400, 330),
      "The signed error, the short way round."))];
}

const inner = (u, v) => sum(u.map((value, i) => value * v[i]));
const cross = (u, v) => upto(3).map(i => u[(i + 1) % 3] * v[(i + 2) % 3] - u[(i + 2) % 3] * v[(i + 1) % 3]);
const unit = (v, otherwise = v) => (Math.hypot(...v) > 1e-9 ? v.map(value => value / Math.hypot(...v)) : otherwise);

// Lambert's equal-area map about the mean direction shows the whole sphere, and is enlarged to where the points are.
function sphere({ rows }) {
  const shown = acrossErrors(rows, 250), RADIUS = 165;
  const middle = unit(upto(3).map(i => sum(shown.map(row => row.truth[i]))), [1, 0, 0]);
  const east = unit(cross([0, 0, 1], middle), [0, 1, 0]), north = cross(middle, east);
  const flat = p => [east, north].map(way => inner(p, way) * Math.sqrt(2 / Math.max(1e-9, 1 + inner(p, middle))));
  const reach = Math.min(2, Math.max(1e-4, 1.1 * largest(shown.flatMap(bothSides).map(p => Math.hypot(...flat(p))))));
  const place = p => flat(p).map((value, i) => 170 + ((i ? -RADIUS : RADIUS) * value) / reach);
  // A line is broken where it leaves the disc, or leaps across it at the far pole.
  const curve = (points, kind) => svg("path", { class: kind, d: points.map(place).map((at, i, all) => {
    const isJoined = i && Math.hypot(at[0] - all[i - 1][0], at[1] - all[i - 1][1]) < RADIUS / 4 + 20 / reach;
    return `${isJoined ? "L" : "M"}${at.map(value => value.toFixed(1))}`;
  }).join("") });
  const point = (latitude, longitude) => {
    const [a, b] = [latitude, longitude].map(degrees => (degrees * Math.PI) / 180);
    return [Math.cos(a) * Math.cos(b), Math.cos(a) * Math.sin(b), Math.sin(a)];
  };
  const arc = row => upto(17).map(k => unit(row.truth.map((value, i) => value + ((row.prediction[i] - value) * k) / 16), row.truth));
  const map = drawing(340, 340,
    upto(12).map(k => curve(upto(61).map(i => point(3 * i - 90, 30 * k)), "rule")),
    upto(5).map(k => curve(upto(121).map(i => point(30 * k - 60, 3 * i)), "rule")),
    svg("circle", { cx: 170, cy: 170, r: RADIUS, class: "guide" }),
    shown.map(row => [curve(arc(row), "link"), bothSides(row).map((p, side) => dot(place(p), side, rowText(row)))]));
  map.style.clipPath = `circle(${RADIUS + 3}px)`;
  const degrees = (2 * Math.asin(reach / 2) * 180) / Math.PI;
  return figure(map, sidesKey(), `An equal-area map, out to ${figureText(degrees, 3)}° from the mean direction. Grid lines are 30° apart.`);
}

function ellipses({ rows }) {
  const outline = ([a, b, , d]) => upto(49).map(k => {
    const [c, s] = [Math.cos((k * Math.PI) / 24), Math.sin((k * Math.PI) / 24)];
    return [Math.sqrt(a) * c, (b / Math.sqrt(a)) * c + Math.sqrt(Math.max(0, d - (b * b) / a)) * s];
  });
  const panel = row => {
    const outlines = bothSides(row).map(outline), zoom = 68 / largest(outlines.flat(2));
    return figure(drawing(160, 150, stroke([[5, 75], [155, 75]], "rule"), stroke([[80, 0], [80, 150]], "rule"),
      outlines.map((points, side) => stroke(points.map(([x, y]) => [80 + zoom * x, 75 - zoom * y]), "line", side))), rowText(row));
  };
  return [sidesKey(), figures(acrossErrors(rows, 12).map(panel)), rankedNote()];
}

function curves({ rows }) {
  const panel = row => figure(plot({ values: [0, row.truth.length - 1] }, { values: bothSides(row).flat() },
    at => bothSides(row).map((values, side) => stroke(values.map((value, i) => at(i, value)), "line", side)), 330, 180), rowText(row));
  return [sidesKey(), figures(acrossErrors(rows, 6).map(panel)), rankedNote()];
}

function images({ rows, scale: width }) {
  const image = (values, [low, high]) => {
    const canvas = html("canvas", { width, height: values.length / width }), pen = canvas.getContext("2d");
    values.forEach((value, i) => {
      const share = (value - low) / (high - low || 1);
      pen.fillStyle = `hsl(${260 - 205 * share} 65% ${18 + 52 * share}%)`;
      pen.fillRect(i % width, Math.floor(i / width), 1, 1);
    });
    return canvas;
  };
  const panel = row => figure(html("div", { class: "pair" }, bothSides(row).map(values => image(values, extent(bothSides(row).flat())))), rowText(row));
  return [note("Truth on the left and prediction on the right, in one scale from dark to light."), figures(acrossErrors(rows, 8).map(panel)), rankedNote()];
}

function confusion({ counts }, field) {
  const MOST = 20, count = (truth, prediction) => counts[`${truth},${prediction}`] ?? 0;
  const totals = new Map();
  for (const [pair, rows] of Object.entries(counts))
    pair.split(",").map(Number).forEach((at, side) => totals.set(at, (totals.get(at) ?? 0) + (side === TRUTH ? rows : 0)));
  const shown = [...totals.keys()].sort((a, b) => totals.get(b) - totals.get(a)).slice(0, MOST).sort((a, b) => a - b);
  const name = at => field.labels?.[at] ?? String(at);
  const matrix = table(["truth ↓ prediction →", ...shown.map(name)], shown.map(truth => [name(truth), ...shown.map(other => count(truth, other) || "")]));
  shown.forEach((truth, i) => shown.forEach((other, j) => {
    matrix.firstChild.rows[i + 1].cells[j + 1].style.background =
      `color-mix(in srgb, var(--c${i === j ? 0 : 1}) ${60 * Math.sqrt(count(truth, other) / (totals.get(truth) || 1))}%, transparent)`;
  }));
  return [matrix, totals.size > MOST && note(`The ${MOST} commonest of ${totals.size} labels.`)];
}

// Places for nodes: the two main axes of their distances in edges from a few far-flung ones.
function graphLayout(count, edges) {
  const neighbours = upto(count).map(() => []);
  for (const [a, b] of edges) neighbours[a].push(b), neighbours[b].push(a);
  const hopsFrom = start => {
    const hops = new Map([[start, 0]]);
    for (const [node, far] of hops) for (const next of neighbours[node]) if (!hops.has(next)) hops.set(next, far + 1);
    return upto(count).map(node => hops.get(node) ?? 0);
  };
  const centred = (values, mean = sum(values) / values.length) => values.map(value => value - mean);
  let nearest = upto(count).map(() => Infinity);
  const pivots = upto(Math.min(count, 30)).map(() => {
    const hops = hopsFrom(nearest.indexOf(largest(nearest)));
    nearest = nearest.map((far, node) => Math.min(far, hops[node]));
    return centred(hops.map(far => far * far));
  });
  const nodes = upto(count).map(node => centred(pivots.map(squares => squares[node]))), axes = [];
  for (const seed of [1, 2]) {
    let along = upto(count).map(node => Math.sin(seed * (node + 1) ** 2));
    for (let step = 0; step < 60; step++) {
      const weights = upto(pivots.length).map(k => sum(nodes.map((node, i) => node[k] * along[i])));
      along = nodes.map(node => inner(node, weights));
      for (const other of axes) {
        const shared = inner(along, other);
        along = along.map((value, i) => value - shared * other[i]);
      }
      along = unit(along);
    }
    axes.push(along);
  }
  return upto(count).map(node => axes.map(along => along[node]));
}

// The rows on a network of lines, which is stretched to fill the drawing.
function network(rows, lines, placeOf, names = []) {
  const MOST_NAMED = 60;
  const ends = lines.flat(), across = axis({ values: ends.map(end => end[0]) }, 0, 640), down = axis({ values: ends.map(end => end[1]) }, 0, 420);
  const at = ([x, y]) => [across.at(x), down.at(y)];
  const marks = acrossErrors(rows, 250).map(row => {
    const [truth, prediction] = bothSides(row).map(placeOf).map(at);
    return [stroke([truth, prediction], "link", PREDICTION), dot(truth, TRUTH, rowText(row), 5), dot(prediction, PREDICTION, rowText(row))];
  });
  const labels = names.length <= MOST_NAMED && names.map((name, node) => {
    const [x, y] = at(placeOf([node, 0]));
    return label(x, y, name, x > 560 ? "end" : x < 80 ? "start" : "middle", { dy: -7 });
  });
  return figure(drawing(640, 420, lines.map(line => stroke(line.map(at), "guide")), marks, labels), sidesKey(), "A solid line joins a prediction to its truth.");
}
const inRuns = (values, width) => upto(values.length / width).map(i => values.slice(i * width, (i + 1) * width));

function graph({ rows, backdrop }, field) {
  const edges = inRuns(backdrop, 3).map(edge => edge.slice(0, 2)), places = graphLayout(largest(edges.flat()) + 1, edges);
  return network(rows, edges.map(edge => edge.map(node => places[node])), ([node]) => places[node], field.labels);
}

// Nodes are numbered along a walk from the root, so a parent comes before its children.
function tree({ rows, backdrop }, field) {
  const branches = inRuns(backdrop, 2), depths = [], spans = [];
  branches.forEach(([parent, length], node) => depths.push(node ? depths[parent] + length : 0));
  let tips = 0;
  for (let node = branches.length - 1; node >= 0; node--) {
    spans[node] ??= [tips, tips++];
    if (node) spans[branches[node][0]] = extent([...(spans[branches[node][0]] ?? []), sum(spans[node]) / 2]);
  }
  const level = node => -sum(spans[node]) / 2;
  const lines = branches.map(([parent], node) => node ? [[depths[parent], level(parent)], [depths[parent], level(node)], [depths[node], level(node)]] : []);
  return network(rows, lines, ([node, height]) => [depths[node] - height, level(node)], field.labels);
}

const pictureKinds = new Map(Object.entries({ scatter, circle, sphere, ellipses, curves, images, confusion, graph, tree }));
