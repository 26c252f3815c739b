import { api } from "./api.js";
import { bars, lines, ratio, sum, totals } from "./chart.js";
import { empty, field, h, loaded, options, section, table } from "./elements.js";
import { day, duration, percent, short } from "./words.js";

const SPANS = [
  [14, "Last 14 days"],
  [1, "Last 24 hours"],
  [30, "Last 30 days"],
  [90, "Last 90 days"],
];

export function usagePage(me) {
  const onchange = () => parts.forEach((each) => each.reload());
  const span = h("select", { onchange }, options(SPANS));
  const used = loaded(() => usage(Number(span.value), me));
  const accepted = me.seesLessons && loaded(() => acceptance(Number(span.value)));
  const parts = [used, accepted].filter(Boolean);
  return [
    h("div", { class: "row choices" }, field("Time", span)),
    section(me.may("admin") ? "Everyone's usage" : "Your usage", used.element),
    accepted && section("Suggestions", accepted.element),
  ];
}

/** The start of each hour or day, in the reader's time zone. */
function startsOver(days) {
  const now = new Date();
  const [year, month, date] = [now.getFullYear(), now.getMonth(), now.getDate()];
  const hour = Math.floor(now / 3_600_000);
  return days === 1
    ? Array.from({ length: 24 }, (_, at) => new Date((hour - 23 + at) * 3_600_000))
    : Array.from({ length: days }, (_, at) => new Date(year, month, date - days + 1 + at));
}

async function usage(days, me) {
  const starts = startsOver(days);
  const slots = starts.map(() => []);
  for (const row of await api("usage", { query: { days } })) {
    slots[starts.findLastIndex((start) => start <= row.hour * 1000)]?.push(row);
  }
  const rows = slots.flat();
  if (!rows.length) return empty("No model was asked in this time.");
  const period = days === 1 ? "Hour" : "Day";
  const labels = starts.map((each) =>
    days === 1 ? each.toLocaleTimeString([], { timeStyle: "short" }) : day(each),
  );
  const column = (name) => slots.map((each) => sum(each, name));
  const means = (name, count) => slots.map((each) => ratio(sum(each, name), sum(each, count)));
  const answered = slots.map(
    (each) => sum(each, "requests") - sum(each, "errors") - sum(each, "cached"),
  );
  const firstToken = ratio(sum(rows, "first_token_seconds"), sum(rows, "streams"));
  const timed = { period, format: duration };
  return [
    totals({
      Requests: short(sum(rows, "requests")),
      Tokens: short(sum(rows, "prompt_tokens") + sum(rows, "completion_tokens")),
      Failed: short(sum(rows, "errors")),
      "Mean to first token": firstToken === null ? "–" : duration(firstToken),
    }),
    h(
      "div",
      { class: "charts" },
      bars(
        "Requests",
        labels,
        { Answered: answered, Failed: column("errors"), "From the cache": column("cached") },
        { period },
      ),
      bars(
        "Tokens",
        labels,
        { Read: column("prompt_tokens"), Written: column("completion_tokens") },
        { period },
      ),
      lines(
        "Time to the first token",
        labels,
        { "Mean of the streams": means("first_token_seconds", "streams") },
        timed,
      ),
      lines(
        "Time to the whole answer",
        labels,
        { "Mean of all requests": means("seconds", "requests") },
        timed,
      ),
    ),
    me.may("admin") && byUser(rows),
  ];
}

function byUser(rows) {
  const names = ["requests", "errors", "prompt_tokens", "completion_tokens"];
  const users = [...Map.groupBy(rows, (each) => each.user)]
    .map(([user, own]) => [user, ...names.map((name) => sum(own, name))])
    .sort((a, b) => b[1] - a[1]);
  const heads = ["User", "Requests", "Failed", "Tokens read", "Tokens written"];
  return table(
    "Usage by user",
    heads,
    users.map((row) => row.map((each) => each.toLocaleString())),
  );
}

async function acceptance(days) {
  const rows = await api("acceptance", { query: { days } });
  if (!rows.length)
    return empty(
      "Nothing to show for this time. Only members who upload their observations are counted.",
    );
  const labels = rows.map((each) => day(new Date(`${each.day}T00:00`)));
  const outcomes = {
    Accepted: rows.map((each) => each.accepted),
    Rejected: rows.map((each) => each.rejected),
    Undecided: rows.map((each) => Math.max(0, each.suggested - each.accepted - each.rejected)),
  };
  const rates = rows.map((each) => ratio(each.accepted, each.accepted + each.rejected));
  const period = "Day (UTC)";
  return h(
    "div",
    { class: "charts" },
    bars("Outcomes", labels, outcomes, { period }),
    lines(
      "Acceptance",
      labels,
      { "Accepted, of those decided": rates },
      { period, format: percent, most: 1 },
    ),
  );
}
