import { api } from "./api.js";
import {
  attempt,
  badge,
  button,
  confirmed,
  copyButton,
  empty,
  field,
  h,
  loaded,
  put,
  section,
  table,
} from "./elements.js";
import { moment } from "./words.js";

const SCOPES = {
  models: "use the models",
  lessons: "read and share lessons",
  maintain: "approve lessons",
  admin: "everything",
};
const ENTRIES_AT_ONCE = 100;

export function keysPage(me) {
  const problems = h("div");
  const list = loaded(async (reload) => {
    const newestFirst = (await api("keys")).sort((a, b) => b.created - a.created);
    const keys = [
      ...newestFirst.filter((each) => !each.revoked),
      ...newestFirst.filter((each) => each.revoked),
    ];
    const heads = ["Key", "User", "Scopes", "Repositories", "Tier", "Expires", "Status"];
    return table(
      "Keys",
      heads,
      keys.map((key) => row(key, me, problems, reload)),
    );
  });
  return [
    section("New key", newKeyForm(me, list.reload)),
    section(me.may("admin") ? "Everyone's keys" : "Your keys", problems, list.element),
  ];
}

function row(key, me, problems, reload) {
  const isInUse = key.id === me.key.id;
  const revoke = attempt(problems, async () => {
    const warning = `Its tokens end too, and so do keys that were made with it.${isInUse ? " You are signed in with it." : ""}`;
    if (!(await confirmed(`Revoke ${key.name}'s key ${key.id}?`, "Revoke", h("p", {}, warning))))
      return;
    await api(`keys/${key.id}`, { method: "DELETE" });
    await reload();
  });
  const ended = endingOf(key);
  return [
    [
      h("div", { class: "row" }, h("code", {}, key.id), isInUse && badge("this one", "good")),
      h("div", { class: "quiet" }, key.label),
    ],
    key.name,
    key.scopes.join(", "),
    key.repositories.map((each) => (each === "*" ? "all" : each)).join(", "),
    key.tier,
    key.expires ? moment(key.expires) : "never",
    ended ? badge(ended) : button("Revoke", revoke, "danger"),
  ];
}

function endingOf(key) {
  if (key.revoked) return "revoked";
  return key.expires && key.expires * 1000 < Date.now() ? "expired" : null;
}

function newKeyForm(me, onMade) {
  const isAdmin = me.may("admin");
  const name = h("input", { placeholder: me.key.name, maxlength: 200 });
  const label = h("input", { placeholder: "What it is for", maxlength: 200 });
  const repositories = h("input", {
    placeholder: isAdmin ? "All, or host/owner/*" : "The same as yours",
  });
  const days = h("input", {
    type: "number",
    min: 1,
    placeholder: isAdmin || !me.key.expires ? "For good" : "As long as yours",
  });
  const tier = h(
    "select",
    {},
    Object.keys(me.tiers).map((each) => h("option", { selected: each === "standard" }, each)),
  );
  const scopes = Object.keys(SCOPES)
    .filter(me.may)
    .map((value) =>
      h("input", { type: "checkbox", value, checked: ["models", "lessons"].includes(value) }),
    );
  const outcome = h("div");
  const onsubmit = attempt(outcome, async () => {
    const json = {
      name: name.value,
      label: label.value,
      scopes: scopes.filter((each) => each.checked).map((each) => each.value),
      repositories: repositories.value.match(/[^\s,]+/g),
      days: days.valueAsNumber || null,
      tier: isAdmin ? tier.value : null,
    };
    if (!json.scopes.length) throw new Error("Choose at least one scope.");
    const made = await api("keys", { json });
    const secret = h("code", { class: "secret" }, made.secret);
    const copy = copyButton(secret);
    const advice = h("p", {}, `Copy ${made.key.name}'s new key now. It is shown only this once.`);
    put(
      outcome,
      h(
        "div",
        { class: "made stack", role: "status" },
        advice,
        h("div", { class: "row" }, secret, copy),
      ),
    );
    form.reset();
    copy.focus();
    await onMade();
  });
  const ticks = scopes.map((each) =>
    h(
      "label",
      {},
      each,
      ` ${each.value} `,
      h("span", { class: "quiet" }, `(${SCOPES[each.value]})`),
    ),
  );
  const form = h(
    "form",
    { class: "card stack", onsubmit },
    h(
      "div",
      { class: "fields" },
      isAdmin && field("User", name),
      field("Label", label),
      field("Repositories", repositories),
      field("Days", days),
      isAdmin && field("Tier", tier),
    ),
    h("div", { class: "row", role: "group", "aria-label": "Scopes" }, ticks),
    h("div", { class: "row" }, h("button", { class: "primary" }, "Create key")),
    outcome,
  );
  return form;
}

export function auditPage() {
  const entries = [];
  return loaded(async (reload) => {
    const known = entries.length;
    const query = { most: ENTRIES_AT_ONCE, ...(known && { before: entries.at(-1).time }) };
    const older = await api("audit", { query });
    entries.splice(known, Infinity, ...older);
    if (!entries.length) return empty("Nothing has been done yet.");
    const rows = entries.map((each) => [
      moment(each.time),
      each.user ?? "–",
      each.action,
      h("code", {}, each.subject),
    ]);
    return [
      table("Audit log", ["When", "Who", "Action", "Subject"], rows),
      older.length === ENTRIES_AT_ONCE && h("div", { class: "row" }, button("Show older", reload)),
    ];
  }).element;
}
