// How a lesson looks, whether it is the team's or one person's.

import { badge, button, empty, h, put } from "./elements.js";
import { visible } from "./words.js";

const TONES = { active: "good", proposed: "waiting" };
const SHOWN_AT_ONCE = 50;

export function lessonCard(lesson, { facts, details, actions }) {
  const isCode = ["rewrite", "example"].includes(lesson.kind);
  return h(
    "article",
    { class: "card stack lesson" },
    h(
      "div",
      { class: "row quiet" },
      badge(lesson.state, TONES[lesson.state]),
      `${lesson.language ?? ""} ${lesson.kind}`,
      h("code", { class: "last" }, lesson.id.slice(0, 8)),
    ),
    h(isCode ? "pre" : "p", { class: "said" }, visible(lesson.text)),
    h(
      "ul",
      { class: "facts quiet" },
      facts.filter(Boolean).map((each) => h("li", {}, visible(each))),
    ),
    details,
    h("div", { class: "row" }, actions),
  );
}

export function evidence(places) {
  const side = (tag, sign, text) => h(tag, {}, visible(text).replace(/^/gm, `${sign} `));
  const shown = places.map(({ where, before, after }) =>
    h(
      "figure",
      { class: "code" },
      h("figcaption", {}, visible(where)),
      h("pre", {}, side("del", "-", before), side("ins", "+", after)),
    ),
  );
  return (
    places.length > 0 &&
    h(
      "details",
      {},
      h("summary", {}, `Evidence (${places.length})`),
      h("div", { class: "stack" }, shown),
    )
  );
}

/** Those of `lessons` that hold the words in `search`, a screenful at a time. */
export function searchable(search, lessons, cardOf) {
  const list = h("div", { class: "stack" });
  function show(most) {
    const words = search.value.toLowerCase().split(/\s+/);
    const found = lessons.filter((each) => {
      const text = [each.text, each.language, each.kind, each.state, each.id]
        .join(" ")
        .toLowerCase();
      return words.every((word) => text.includes(word));
    });
    const more =
      found.length > most &&
      h(
        "div",
        { class: "row" },
        button("Show more", () => show(most + SHOWN_AT_ONCE)),
      );
    put(
      list,
      found.length ? found.slice(0, most).map(cardOf) : empty("No lesson has those words."),
      more,
    );
  }
  search.oninput = () => show(SHOWN_AT_ONCE);
  show(SHOWN_AT_ONCE);
  return list;
}
