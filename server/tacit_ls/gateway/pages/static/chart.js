import { empty, h, put, svg, table } from "./elements.js";
import { short } from "./words.js";

const HEIGHT = 200;
const MARGIN = { top: 10, right: 12, bottom: 24, left: 52 };
const LABEL_WIDTH = 72;

/** `series` maps each name to a value for every label, with null where there is none. */
export const bars = (title, labels, series, more) =>
  chart(title, labels, series, { ...more, isStacked: true });
export const lines = (title, labels, series, more) => chart(title, labels, series, { ...more });

export const ratio = (part, whole) => (whole ? part / whole : null);
export const sum = (rows, name) => rows.reduce((total, each) => total + each[name], 0);

export const totals = (figures) =>
  h(
    "dl",
    { class: "totals" },
    Object.entries(figures).map(([name, value]) =>
      h("div", { class: "card" }, h("dt", {}, name), h("dd", {}, value)),
    ),
  );

function chart(title, labels, series, { isStacked, format = short, most, period = "Day" }) {
  const [names, columns] = [Object.keys(series), Object.values(series)];
  const figure = (...content) =>
    h("figure", { class: "card chart", "aria-label": title }, h("figcaption", {}, title), content);
  if (columns.flat().every((each) => each === null))
    return figure(empty("Nothing to show for this time."));
  const said = (value) => (value === null ? "–" : format(value));
  const rows = labels.map((label, at) => [label, ...columns.map((each) => said(each[at]))]);
  const tips = rows.map(([label, ...values]) =>
    [label, ...values.map((each, at) => `${names[at]}: ${each}`)].join("\n"),
  );
  const summary = `${title}, from ${labels[0]} to ${labels.at(-1)}. The numbers follow in a table.`;
  const picture = svg("svg", { height: HEIGHT, role: "img", "aria-label": summary });
  // Drawn at its true width, since scaling would shrink the labels on a narrow screen.
  new ResizeObserver(([{ contentRect }]) => {
    if (contentRect.width)
      put(picture, plot(contentRect.width, labels, columns, tips, { isStacked, format, most }));
  }).observe(picture);
  return figure(
    h(
      "ul",
      { class: "legend row" },
      names.map((name, at) => h("li", { class: `series-${at}` }, name)),
    ),
    picture,
    h("details", {}, h("summary", {}, "Numbers"), table(title, [period, ...names], rows)),
  );
}

function plot(width, labels, columns, tips, { isStacked, format, most }) {
  const below = (series, at) =>
    columns.slice(0, series).reduce((total, each) => total + each[at], 0);
  const heights = isStacked ? labels.map((_, at) => below(columns.length, at)) : columns.flat();
  const ticks = ticksTo(most ?? Math.max(...heights), isStacked ? 1 : 0);
  const slot = (width - MARGIN.left - MARGIN.right) / labels.length;
  const x = (at) => MARGIN.left + slot * (at + 0.5);
  const y = (value) =>
    MARGIN.top + (HEIGHT - MARGIN.top - MARGIN.bottom) * (1 - value / ticks.at(-1));
  const thickness = Math.min(slot * 0.7, 40);
  const every = Math.ceil(LABEL_WIDTH / slot);
  const stack = (values, series) =>
    values.map((value, at) =>
      svg("rect", {
        x: x(at) - thickness / 2,
        y: y(below(series + 1, at)),
        width: thickness,
        height: y(0) - y(value),
      }),
    );
  function line(values) {
    const points = values.flatMap((value, at) => (value === null ? [] : [[x(at), y(value)]]));
    return [
      svg("polyline", { points: points.join(" ") }),
      points.map(([cx, cy]) => svg("circle", { cx, cy, r: 3 })),
    ];
  }
  return [
    ticks.map((tick) => [
      svg("line", { x1: MARGIN.left, x2: width - MARGIN.right, y1: y(tick), y2: y(tick) }),
      svg("text", { x: MARGIN.left - 8, y: y(tick) + 4, "text-anchor": "end" }, format(tick)),
    ]),
    labels.map(
      (label, at) =>
        (labels.length - 1 - at) % every === 0 &&
        svg("text", { x: x(at), y: HEIGHT - 6, "text-anchor": "middle" }, label),
    ),
    columns.map((values, series) =>
      svg("g", { class: `series-${series}` }, (isStacked ? stack : line)(values, series)),
    ),
    tips.map((tip, at) =>
      svg(
        "rect",
        {
          class: "tip",
          x: x(at) - slot / 2,
          y: MARGIN.top,
          width: slot,
          height: y(0) - MARGIN.top,
        },
        svg("title", {}, tip),
      ),
    ),
  ];
}

/** Round numbers, from nothing to `most` or just above. */
function ticksTo(most, leastStep) {
  const rough = Math.max((most || 1) / 5, leastStep);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((each) => each * power).find((each) => each >= rough);
  return Array.from({ length: Math.ceil((most || 1) / step) + 1 }, (_, at) => at * step);
}
