import { api } from "./api.js";
import { bars, lines, ratio, sum, totals } from "./chart.js";
import { empty, h, loaded, section, table } from "./elements.js";
import { day, percent, short } from "./words.js";

export const progressPage = () =>
  loaded(async () => {
    const { periods, completions } = await api("progress");
    if (!periods.length && !completions.length)
      return empty("Nothing has been suggested in this repository yet.");
    const rows = completions.map((each) => [
      each.language,
      each.situation,
      each.taken,
      each.partly_taken,
      each.ignored,
    ]);
    return [
      periods.length > 0 && charts(periods),
      rows.length > 0 &&
        section(
          "Completions",
          table("Completions", ["Language", "Place", "Taken", "Partly taken", "Ignored"], rows),
        ),
    ];
  }).element;

function charts(periods) {
  const labels = periods.map((each) => day(new Date(`${each.start}T00:00`)));
  const column = (name) => periods.map((each) => each[name]);
  const accepted = sum(periods, "accepted");
  const rate = ratio(accepted, accepted + sum(periods, "rejected"));
  const period = "From";
  const outcomes = {
    Accepted: column("accepted"),
    Rejected: column("rejected"),
    Undecided: periods.map((each) => each.suggested - each.accepted - each.rejected),
  };
  return [
    totals({
      Suggestions: short(sum(periods, "suggested")),
      Accepted: rate === null ? "–" : percent(rate),
      "Corrected by you": short(sum(periods, "corrected")),
      "Rewritten by a lesson": short(sum(periods, "rewritten")),
    }),
    h(
      "div",
      { class: "charts" },
      bars("Suggestions", labels, outcomes, { period }),
      lines(
        "Acceptance",
        labels,
        { "Accepted, of those decided": column("acceptance") },
        { period, format: percent, most: 1 },
      ),
      lines(
        "Size of corrections",
        labels,
        { "Tokens changed in each accepted suggestion": column("correction_size") },
        { period },
      ),
      bars(
        "Repairs",
        labels,
        { "Rewritten by a lesson": column("rewritten"), "Corrected by you": column("corrected") },
        { period },
      ),
    ),
  ];
}
