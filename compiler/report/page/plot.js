"use strict";
// Elements and axes. A string among the children becomes a text node, and nothing is ever parsed as markup.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat(Infinity)) if (child !== false && child != null) element.append(child);
  return element;
}
const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const upto = count => Array.from({ length: count }, (_, i) => i);
const sum = values => values.reduce((a, b) => a + b, 0);
const largest = values => values.reduce((a, b) => Math.max(a, b), -Infinity);
const extent = values => [-largest(values.map(value => -value)), largest(values)];
const colour = series => `color: var(--c${series % 5})`;
const [TRUTH, PREDICTION] = [0, 1];

// JSON has no infinity, so null stands for it.
function figureText(value, digits = 4) {
  if (value == null) return value === null ? "∞" : "–";
  const rounded = Number(value.toPrecision(digits)), size = Math.abs(rounded);
  return size && (size < 1e-4 || size >= 1e7) ? rounded.toExponential() : String(rounded);
}
const percent = share => (share == null ? "–" : `${(100 * share).toFixed(1)}%`);
const placeText = line => (line < 0 ? `row ${-1 - line}` : `line ${line}`);

const note = (...children) => html("p", { class: "note" }, children);
const legend = names => html("div", {}, names.map((name, i) => html("span", { class: "key", style: colour(i) }, name)));
const figures = (...children) => html("div", { class: "figures" }, children);
const figure = (drawing, ...caption) => html("figure", {}, drawing, html("figcaption", {}, caption));
const drawing = (width, height, ...children) => svg("svg", { width, height, role: "img" }, children);
const label = (x, y, text, anchor = "middle", more = {}) => svg("text", { x, y, "text-anchor": anchor, ...more }, text);
const stroke = (points, kind, series) =>
  svg("polyline", { points: points.join(" "), class: kind, style: series == null ? "" : colour(series) });
const dot = ([cx, cy], series, hint, r = 2.5) =>
  svg("circle", { cx, cy, r, class: "mark", style: colour(series) }, svg("title", {}, hint));

// Columns from `firstNumber` up to `endNumber` are set as numbers.
function table(headings, rows, firstNumber = 1, endNumber = Infinity) {
  const line = (cells, tag) =>
    html("tr", {}, cells.map((cell, i) => html(tag, i >= firstNumber && i < endNumber ? { class: "number" } : {}, cell)));
  return html("div", { class: "scroll" }, html("table", {}, line(headings, "th"), rows.map(cells => line(cells, "td"))));
}

function roundTicks(low, high) {
  const rough = (high - low) / 5, power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find(factor => factor * power >= rough), first = Math.ceil(low / step - 1e-9);
  return upto(7).map(i => (first + i) * step).filter(tick => tick <= high + step * 1e-9);
}

function axis({ values, isLog = false, margin = 0.04 }, start, end) {
  const warp = isLog ? Math.log10 : value => value;
  let [low, high] = extent(values.map(warp).filter(Number.isFinite));
  if (low > high) low = high = 0;
  const room = high - low > 1e-11 * Math.abs(high) ? margin * (high - low) : Math.abs(high) / 10 || 1;
  [low, high] = [low - room, high + room];
  const ticks = !isLog ? roundTicks(low, high)
    : high - low < 2 ? upto(6).map(i => (i % 2 ? 3 : 1) * 10 ** (Math.floor(low) + (i >> 1))).filter(tick => warp(tick) >= low && warp(tick) <= high)
    : roundTicks(low, high).filter(Number.isInteger).map(power => 10 ** power);
  return { ticks, at: value => start + ((warp(value) - low) / (high - low)) * (end - start) };
}

// `marks` is given a function from values to a place on the page.
function plot(x, y, marks, width = 330, height = 250) {
  const [left, right, top, bottom] = [y.name ? 62 : 46, width - 14, 8, height - (x.name ? 36 : 20)];
  const across = axis(x, left, right), up = axis(y, bottom, top);
  return drawing(width, height,
    across.ticks.map(across.at).map((at, i) =>
      [stroke([[at, top], [at, bottom]], "rule"), label(at, bottom + 14, figureText(across.ticks[i], 10))]),
    up.ticks.map(up.at).map((at, i) =>
      [stroke([[left, at], [right, at]], "rule"), label(left - 4, at + 4, figureText(up.ticks[i], 10), "end")]),
    x.name && label((left + right) / 2, height - 4, x.name),
    y.name && label(-(top + bottom) / 2, 11, y.name, "middle", { transform: "rotate(-90)" }),
    marks((a, b) => [across.at(a), up.at(b)]));
}
