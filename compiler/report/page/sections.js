// The page, from the figures that page.c gathers.

const report = JSON.parse(document.getElementById("figures").textContent);
const { model, evaluation } = report;
const MOST_PANELS = 12;
const firstOf = (items, draw) =>
  [items.slice(0, MOST_PANELS).map(draw), items.length > MOST_PANELS && note(`The first ${MOST_PANELS} of ${items.length}.`)];

function summary() {
  const line = (name, test, heldOut, trivial) =>
    [name, ...[test.mean, test.median, test.p99, test.max, heldOut?.mean, trivial?.mean].map(value => figureText(value))];
  const lines = model.target.map(({ name }) => line(name, evaluation.fields[name], model.held_out?.fields[name], model.trivial?.fields[name]));
  if (lines.length > 1) lines.push(line("all fields", evaluation, model.held_out, model.trivial));
  return [
    table(["field", "mean", "median", "99th percentile", "largest", "held-out mean", "constant's mean"], lines),
    note("Each is a distance to the truth in the field's own space. The last two columns were measured in fitting, on held-out ",
      "rows: for this model, and for a constant prediction."),
    Object.entries(evaluation.scores).map(([name, value]) => html("p", {}, `${name.replaceAll("_", " ")}: ${figureText(value)}`)),
  ];
}

function predictions() {
  return figures(firstOf(report.pictures, picture => {
    const field = model.target[picture.field], draw = pictureKinds.get(picture.kind);
    const body = !draw ? note(`There is no picture of the kind ${picture.kind}.`)
      : picture.rows.length || picture.counts ? draw(picture, field) : note("No sampled row has this field.");
    return html("div", { "data-kind": picture.kind, style: "max-width: 100%" }, html("h3", {}, field.name, picture.title && `: ${picture.title}`), body);
  }));
}

function errors() {
  return figures(firstOf(report.histograms, ({ end, bins, beyond }, f) => {
    const bar = at => (count, i) => {
      const [[x, y], [right, bottom]] = [at((end * i) / bins.length, count), at((end * (i + 1)) / bins.length, 0)];
      return svg("rect", { x, y, width: right - x, height: bottom - y, class: "mark", style: colour(0) }, svg("title", {}, `${count} rows`));
    };
    return figure(plot({ name: "distance to the truth", values: [0, end] }, { name: "rows", values: [0, ...bins] }, at => bins.map(bar(at))),
      model.target[f].name, beyond > 0 && `; ${beyond} more beyond ${figureText(end, 3)}`);
  }));
}

function calibration() {
  const { levels, novel } = evaluation.coverage;
  const shares = [["covered", "within the radius"], ["in_set", "in the set"], ["between_quantiles", "between the quantiles"]];
  const sizes = [["mean_radius", "mean radius"], ["mean_set_size", "mean size of the set"]];
  const panel = ({ name }) => {
    const given = kinds => kinds.filter(([key]) => key in levels[0].fields[name]), held = key => levels.map(level => level.fields[name][key]);
    const values = [50, 100, ...given(shares).flatMap(([key]) => held(key)).map(share => 100 * share)];
    const marks = at => given(shares).map(([key], series) => {
      const points = held(key).map((share, k) => at(100 * levels[k].level, 100 * share));
      return [stroke(points, "line", series), points.map((point, k) => dot(point, series, percent(held(key)[k]), 3.5))];
    });
    return figures(
      figure(plot({ name: "promised, %", values: [50, 100] }, { name: "found, %", values }, at => [stroke([at(50, 50), at(100, 100)], "guide"), marks(at)]),
        legend(given(shares).map(([, heading]) => heading))),
      table([name, ...levels.map(({ level }) => `${Math.round(100 * level)}%`)], [
        ...given(shares).map(([key, heading]) => [heading, ...held(key).map(percent)]),
        ...given(sizes).map(([key, heading]) => [heading, ...held(key).map(size => figureText(size))])]));
  };
  return [html("p", {}, model.calibration.promise), firstOf(model.target, panel),
    note(`Below the dashed line, the bounds were too tight for this table. ${percent(novel)} of its inputs have a novelty over 1; about 1% is usual.`)];
}

function worstRows() {
  const cell = value => (typeof value === "string" ? value : value === null ? "blank" : figureText(value, 6));
  const side = (fields, values) => fields.slice(0, MOST_PANELS).map(({ name, width, path }, f) =>
    (fields.length > 1 ? `${name} = ` : "") + (path ? "a path" : values[f].map(cell).join(", ") + (width > values[f].length ? ", …" : "")))
    .join("; ") + (fields.length > MOST_PANELS ? "; …" : "");
  return table(["place", "error", "truth", "prediction", "input"], report.worst.map(row =>
    [placeText(row.line) + (row.file ? ` of ${row.file}` : ""), figureText(row.error), side(model.target, row.truth), side(model.target, row.prediction), side(model.source, row.input)]), 0, 2);
}

function pipeline() {
  const stages = new Map();
  for (const [stage, text] of report.stages) stages.set(stage, [...(stages.get(stage) ?? []), text]);
  stages.set("approximator", [model.settings.approximator]); // with the shares of an average
  return [
    table(["stage", "what it is"], [...stages].map(([stage, lines], i) =>
      [html("b", { style: "white-space: nowrap" }, `${i + 1}. ${stage}`), firstOf(lines, text => html("div", {}, text))]), Infinity),
    note(`${model.parameters} parameters, and about ${Math.round(model.flops)} operations a row.`),
    html("details", {}, html("summary", {}, "The model, with every default filled in"), html("pre", {}, report.declaration)),
  ];
}

function guarantee() {
  return [
    model.guarantees.map(({ field, result, promise, rate }) => [html("h3", {}, `${field}: ${result}`), html("p", {}, promise), note(`Rate: ${rate}`)]),
    html("h3", {}, "Assumptions"), html("ul", {}, model.assumptions.map(text => html("li", {}, text))),
    note("Every prediction lies in the target space. The errors on this page are measured, not proved."),
  ];
}

const byLoss = [...(model.candidates ?? [])].sort((a, b) => (a.loss ?? Infinity) - (b.loss ?? Infinity));

function learningCurves() {
  const panel = ({ approximator, curve }) => {
    const points = curve.points.filter(point => point.loss !== null), decays = [...new Set(points.map(point => point.weight_decay))];
    const scale = (name, values, [low, high] = extent(values)) => ({ name, values, isLog: low > 0 && high > 30 * low });
    const marks = at => decays.map((decay, series) => {
      const own = points.filter(point => point.weight_decay === decay).sort((a, b) => a.at - b.at);
      return [stroke(own.map(point => at(point.at, point.loss)), "line", series),
        own.map(point => dot(at(point.at, point.loss), series, `${figureText(point.at)}: ${figureText(point.loss)}`, 3.5))];
    });
    return figure(plot(scale(curve.axis, points.map(point => point.at)), scale("held-out loss", points.map(point => point.loss)), marks),
      approximator, decays.length > 1 && legend(decays.map(decay => `decay ${decay}`)));
  };
  const drawn = byLoss.filter(({ curve }) => curve?.points.length).sort((a, b) => b.share - a.share);
  return [figures(firstOf(drawn, panel)),
    note("Each point is a trial on the training table's held-out rows. A setting that was written, such as --steps, has only one value.")];
}

function candidates() {
  return [
    table(["share", "loss", "folds", "operations", "approximator", "features"], byLoss.map(row =>
      [row.share > 0 ? row.share.toFixed(2) : "", figureText(row.loss), row.folds, Math.round(row.flops),
        row.approximator + (row.steps ? `, ${row.steps} steps, weight decay ${row.weight_decay}` : ""), row.features]), 0, 4),
    note("The model averages those with a share. A loss is held-out, and relative to the model's."),
  ];
}

document.title = `${model.name} on ${report.table}`;
document.body.append(html("h1", {}, model.name),
  note(`Tested on the ${evaluation.rows} rows of ${report.table}. Fitted to ${model.training.rows} rows with seed ${model.training.seed}.`));
for (const [heading, section] of [["Errors", summary], ["Predictions", predictions], ["Error distribution", errors],
  ["Calibration", calibration], ["Worst rows", worstRows], ["Pipeline", pipeline], ["Guarantee", guarantee],
  ["Learning curves", learningCurves], ["Candidates", candidates]])
  document.body.append(html("section", {}, html("h2", {}, heading), section()));
