// Where the team server's pages start.

import { api, signIn, signOut, takeReason, token } from "./api.js";
import { chatPage } from "./chat.js";
import { attempt, button, field, h, problem, worded } from "./elements.js";
import { showAlone, showPages } from "./frame.js";
import { auditPage, keysPage } from "./keys.js";
import { conflictsPage, lessonsPage, queuePage } from "./team-lessons.js";
import { usagePage } from "./usage.js";

function showSignIn(reason) {
  const key = h("input", {
    type: "password",
    required: true,
    autocomplete: "off",
    placeholder: "tacit_…",
  });
  const problems = h("div", {}, reason ? problem(reason) : null);
  const onsubmit = attempt(problems, async () => {
    const secret = key.value.trim();
    if (!/^[!-~]+$/.test(secret)) throw new Error("That is not a key. One starts with `tacit_`.");
    await signIn(secret);
    key.value = "";
    await enter();
  });
  const advice = "Whoever runs this server makes one with `tacit keys create NAME`.";
  showAlone(
    "Sign in",
    h(
      "form",
      { class: "stack", onsubmit },
      problems,
      field("API key", key),
      h("button", { class: "primary" }, "Sign in"),
    ),
    h("p", { class: "quiet" }, worded(advice)),
  );
  key.focus();
}

async function enter() {
  const { key, tiers } = await api("me");
  const may = (scope) => key.scopes.includes(scope) || key.scopes.includes("admin");
  const me = { key, tiers, may, seesLessons: may("lessons") || may("maintain") };
  let chat;
  const pages = [
    may("models") && { name: "chat", title: "Chat", draw: () => (chat ??= chatPage(me)) },
    me.seesLessons && { name: "lessons", title: "Lessons", draw: () => lessonsPage(me) },
    may("maintain") && { name: "queue", title: "Queue", draw: () => queuePage(me) },
    me.seesLessons && { name: "conflicts", title: "Conflicts", draw: () => conflictsPage(me) },
    { name: "charts", title: "Charts", draw: () => usagePage(me) },
    { name: "keys", title: "Keys", draw: () => keysPage(me) },
    may("admin") && { name: "audit", title: "Audit log", draw: auditPage },
  ];
  showPages(
    pages.filter(Boolean),
    h("span", {}, key.name),
    button("Sign out", () => signOut()),
  );
}

if (token()) {
  enter().catch((error) => {
    if (token())
      showAlone(
        "Not available",
        problem(
          error.message,
          button("Try again", () => location.reload()),
        ),
      );
  });
} else {
  showSignIn(takeReason());
}
