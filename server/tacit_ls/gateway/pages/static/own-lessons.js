import { api } from "./api.js";
import {
  attempt,
  button,
  confirmed,
  empty,
  field,
  h,
  loaded,
  problem,
  worded,
} from "./elements.js";
import { evidence, lessonCard, searchable } from "./lesson.js";
import { counted, visible } from "./words.js";

export const lessonsPage = () =>
  page(
    (lesson) => lesson.state !== "proposed",
    "No lessons here yet. Correct a suggestion and save, or try `tacit learn --from-git`.",
  );

export const queuePage = () =>
  page((lesson) => lesson.state === "proposed", "No lesson is waiting for your approval.");

function page(belongs, withNone) {
  const search = h("input", { type: "search" });
  const list = loaded(async (reload) => {
    const { lessons, problems } = await api("lessons");
    const shown = lessons.filter(belongs);
    return [
      problems.map((each) => problem(each)),
      shown.length
        ? searchable(search, shown, (each) => card(each, reload))
        : empty(worded(withNone)),
    ];
  });
  return [h("div", { class: "row choices" }, field("Search", search)), list.element];
}

function card(lesson, reload) {
  const problems = h("div");
  function action(name, tone, isSure = () => true) {
    const decide = attempt(problems, async () => {
      if (!(await isSure(lesson))) return;
      await api(`lessons/${lesson.id}/${name.toLowerCase()}`, { method: "POST" });
      await reload();
    });
    return button(name, decide, tone);
  }
  const origins = {
    corrections: `from ${counted(lesson.sources.length, "correction")}`,
    you: "from you",
    everywhere: "in all your repositories",
  };
  const uses = lesson.kept + lesson.changed;
  const places = lesson.evidence.map((each) => ({
    ...each,
    where: `${each.path}, ${each.time.slice(0, 10)}`,
  }));
  return lessonCard(lesson, {
    facts: [
      origins[lesson.origin] ?? `from the ${lesson.origin}`,
      uses && `kept ${lesson.kept} of ${uses}`,
      ...lesson.limits,
    ],
    details: [evidence(places), problems],
    actions: [
      lesson.state === "proposed" && action("Approve", "primary"),
      action(lesson.state === "muted" ? "Unmute" : "Mute"),
      action("Forget", "danger", meansToForget),
    ],
  });
}

async function meansToForget(lesson) {
  const others = await api(`lessons/${lesson.id}/others`);
  const said = (each) => h("pre", { class: "said" }, visible(each.text));
  return confirmed(
    "Forget this lesson?",
    "Forget",
    said(lesson),
    h("p", {}, "The observations behind it are deleted for good. It can be learned again."),
    h("p", {}, "Backups lose only those. A damaged store that is kept among them is deleted."),
    others.length > 0 && [
      h("p", {}, "These also lose evidence, which muting would spare:"),
      others.map(said),
    ],
    lesson.origin === "team" &&
      h("p", {}, "It will still be the team's. Mute it, or ask a maintainer to retire it."),
    lesson.origin === "repository" &&
      h("p", {}, worded("`.tacit/lessons.toml` will still offer it.")),
  );
}
