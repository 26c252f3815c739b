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
  worded,
} from "./elements.js";
import { evidence, lessonCard, searchable } from "./lesson.js";
import { moment, visible } from "./words.js";

const AT_ONCE = 500;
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
    "No lessons here yet. Members share them with `tacit team share`.",
    field("State", state),
  );
}

export const queuePage = (me) =>
  listPage(me, () => "proposed", "No lesson is waiting for approval.");

/** A lesson cannot become active beside one that it conflicts with, so one of each pair is proposed. */
export const conflictsPage = (me) =>
  byRepository([], async (reload) => {
    const { lessons } = await newest("proposed", Infinity);
    const seen = new Set();
    const pairs = lessons.flatMap((lesson) => {
      seen.add(lesson.id);
      return lesson.conflicts.filter((each) => !seen.has(each.id)).map((each) => [lesson, each]);
    });
    return pairs.length
      ? pairs.map(([lesson, other]) => conflict(lesson, other, me, reload))
      : empty("No lessons conflict.");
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

function conflict(lesson, { id, reason }, me, reload) {
  const keep = { "Keep this one": "settle" };
  const other = loaded(async () => card(await api(`lessons/${id}`), me, reload, keep));
  const sides = h("div", { class: "sides" }, other.element, card(lesson, me, reload, keep));
  return h("section", {}, h("h2", {}, REASONS[reason] ?? reason), sides);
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
  function action([name, verdict]) {
    const decide = attempt(problems, async () => {
      if (verdict === "settle" && !(await meansToSettle(lesson))) return;
      await api(`lessons/${lesson.id}/${verdict}`, { method: "POST" });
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
      details: [conflicts, evidence(places), problems],
      actions: me.may("maintain") && Object.entries(verdicts).map(action),
    },
  );
}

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

function meansToSettle(lesson) {
  const said = (each) => h("pre", { class: "said" }, visible(each.text));
  return confirmed(
    "Keep this lesson?",
    "Keep it",
    said(lesson),
    h("p", {}, "What conflicts with it ends, for everyone:"),
    lesson.conflicts.map(said),
  );
}
