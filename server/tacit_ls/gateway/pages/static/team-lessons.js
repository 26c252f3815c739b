import { api } from "./api.js";
import {
  attempt,
  badge,
  button,
  confirmed,
  empty,
  field,
  h,
  loaded,
  options,
  section,
  worded,
} from "./elements.js";
import { evidence, lessonCard, searchable } from "./lesson.js";
import { moment, visible } from "./words.js";

const AT_ONCE = 500;
const MOST_COMPARED = 2000;
const CONFLICTS_AT_ONCE = 20;
const STATES = ["active", "proposed", "rejected", "retired"];
const LIMITS = {
  only: "only",
  never: "not",
  needs: "only where the function has",
  import_folders: "imports in",
};
const REASONS = {
  "same pattern": "They rewrite the same code differently",
  reverse: "Each undoes the other",
  contradicts: "A member says that they contradict each other",
};

let chosenRepository = "";

export const repositories = async () =>
  (await api("lessons/repositories")).map((each) => each.repository);

export function lessonsPage(me) {
  const state = h("select", {}, options([["", "Any"], ...STATES.map((each) => [each, each])]));
  return listPage(
    me,
    () => state.value,
    "No lessons here yet. Members share them with `tacit lessons share --team`.",
    field("State", state),
  );
}

export const queuePage = (me) =>
  listPage(me, () => "proposed", "No lesson is waiting for approval.");

export const conflictsPage = (me) =>
  byRepository([], async (reload) => {
    const found = await Promise.all(
      ["active", "proposed"].map((each) => newest(each, MOST_COMPARED)),
    );
    const lessons = new Map(found.flatMap((each) => each.lessons).map((each) => [each.id, each]));
    const seen = new Set();
    const pairs = [...lessons.values()].flatMap((lesson) => {
      seen.add(lesson.id);
      return lesson.conflicts.filter((each) => !seen.has(each.id)).map((each) => [lesson, each]);
    });
    const side = (lesson) => card(lesson, me, reload, { "Keep this one": "settle" });
    const shown = pairs.slice(0, CONFLICTS_AT_ONCE).map(async ([lesson, { id, reason }]) => {
      const sides = [lesson, lessons.get(id) ?? (await api(`lessons/${id}`))].map(side);
      return section(REASONS[reason] ?? reason, h("div", { class: "sides" }, sides));
    });
    const waiting = pairs.length - shown.length;
    return [
      pairs.length ? await Promise.all(shown) : empty("No lessons conflict."),
      waiting > 0 && empty(`${waiting} more will show as these are settled.`),
      found.some((each) => each.hasMore) &&
        empty(`Only the newest ${MOST_COMPARED} active and proposed lessons were looked at.`),
    ];
  });

function listPage(me, stateOf, withNone, ...filters) {
  const search = h("input", { type: "search" });
  let most = AT_ONCE;
  const withSearch = [...filters, field("Search", search)];
  return byRepository(withSearch, async (reload) => {
    const { lessons, hasMore } = await newest(stateOf(), most);
    if (!lessons.length) return empty(worded(withNone));
    const older = button("Load older", () => {
      most += AT_ONCE;
      reload();
    });
    return [
      searchable(search, lessons, (each) => card(each, me, reload, verdictsOn(each))),
      hasMore &&
        h("div", { class: "row quiet" }, `These are from the newest ${lessons.length}.`, older),
    ];
  });
}

const byRepository = (filters, draw) =>
  loaded(async () => {
    const names = await repositories();
    const choice = h("select", {}, options([["", "All"], ...names.map((each) => [each, each])]));
    choice.value = chosenRepository = names.includes(chosenRepository) ? chosenRepository : "";
    const list = loaded(draw);
    function onchange({ target }) {
      chosenRepository = choice.value;
      if (target.matches("select")) list.reload();
    }
    return [
      h("div", { class: "row choices", onchange }, field("Repository", choice), filters),
      list.element,
    ];
  }).element;

async function newest(state, most) {
  const filter = {
    ...(state && { state }),
    ...(chosenRepository && { repository: chosenRepository }),
  };
  const lessons = [];
  let hasMore = true;
  while (hasMore && lessons.length < most) {
    const more = await api("lessons", {
      query: { ...filter, most: AT_ONCE, skip: lessons.length },
    });
    lessons.push(...more);
    hasMore = more.length === AT_ONCE;
  }
  return { lessons, hasMore };
}

function verdictsOn({ state, conflicts }) {
  if (state === "active") return { Retire: "retire" };
  const approval = conflicts.some((each) => each.state === "active")
    ? { "Keep this one": "settle" }
    : { Approve: "approve" };
  return state === "proposed" ? { ...approval, Reject: "reject" } : approval;
}

function card(lesson, me, reload, verdicts) {
  const problems = h("div");
  const send = (verdict) => api(`lessons/${lesson.id}/${verdict}`, { method: "POST" });
  function action([name, verdict]) {
    const decide = attempt(problems, async () => {
      if (verdict === "settle" && !(await meansToSettle(lesson))) return;
      await send(verdict).catch(async (error) => {
        // One that had ended lists no conflicts, and another may have come since this was loaded.
        if (error.code !== "conflict") throw error;
        if (await meansToSettle(lesson, error.message)) await send("settle");
      });
      await reload();
    });
    return button(name, decide, ["approve", "settle"].includes(verdict) ? "primary" : "danger");
  }
  const places = lesson.votes.flatMap(({ user, evidence }) =>
    evidence.map((each) => ({ ...each, where: [user, each.path].filter(Boolean).join(", ") })),
  );
  const conflicts = lesson.conflicts.map((each) =>
    h("p", { class: "quiet" }, badge("conflicts with", "bad"), " ", visible(each.text)),
  );
  return lessonCard(
    { ...lesson, language: lesson.lesson.language },
    {
      facts: [...limitsOf(lesson.lesson), lesson.repository, ...provenanceOf(lesson)],
      details: [
        conflicts,
        lesson.state === "proposed" && lesson.replaces && replaced(lesson),
        evidence(places),
        problems,
      ],
      actions: me.may("maintain") && Object.entries(verdicts).map(action),
    },
  );
}

const replaced = (lesson) =>
  loaded(async () => {
    const { text } = await api(`lessons/${lesson.replaces}`);
    return h("p", { class: "quiet" }, badge("would replace", "waiting"), " ", visible(text));
  }).element;

const limitsOf = (given) => [
  ...Object.entries(LIMITS).flatMap(([name, words]) =>
    (given[name] ?? []).map((each) => `${words} ${each}`),
  ),
  ...[given.names, given.kinds]
    .flatMap((each) => Object.entries(each ?? {}))
    .map(([hole, values]) => `only where $${hole} is ${values.join(" or ")}`),
];

function provenanceOf(lesson) {
  const { state, decided_by: decider } = lesson;
  const decision = decider
    ? `${state === "active" ? "approved" : state} by ${decider},`
    : `${state} since`;
  return [
    ...lesson.votes.map((each) => `shared by ${each.user}, ${moment(each.time)}`),
    state !== "proposed" && `${decision} ${moment(lesson.changed)}`,
    lesson.replaces && `replaces ${lesson.replaces.slice(0, 8)}`,
    lesson.replaced_by && `replaced by ${lesson.replaced_by.slice(0, 8)}`,
  ];
}

function meansToSettle(lesson, refusal) {
  const said = (each) => h("pre", { class: "said" }, visible(each.text));
  return confirmed(
    "Keep this lesson?",
    "Keep it",
    said(lesson),
    refusal && h("p", {}, refusal),
    h("p", {}, "What conflicts with it ends, for everyone."),
    lesson.conflicts.map(said),
  );
}
