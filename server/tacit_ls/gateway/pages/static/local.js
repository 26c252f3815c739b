// Where `tacit dashboard` starts.

import { api, signIn, takeReason, token } from "./api.js";
import { h, problem } from "./elements.js";
import { showAlone, showPages } from "./frame.js";
import { lessonsPage, queuePage } from "./own-lessons.js";
import { progressPage } from "./progress.js";

const PAGES = [
  { name: "lessons", title: "Lessons", draw: lessonsPage },
  { name: "queue", title: "Queue", draw: queuePage },
  { name: "charts", title: "Charts", draw: progressPage },
];

const ticket = () => /^#token=([\w-]+)/.exec(location.hash)?.[1];

async function enter() {
  const given = ticket();
  if (given) {
    history.replaceState(null, "", location.pathname);
    await signIn(given).catch((error) => {
      if (!token()) throw error; // The tab that used the link may open it again.
    });
  }
  if (!token())
    throw new Error(takeReason() || "Run `tacit dashboard`, and open the link that it prints.");
  showPages(PAGES, h("span", {}, (await api("me")).repository));
}

// A new link for the same port differs only in its fragment, which loads nothing by itself.
addEventListener("hashchange", () => ticket() && location.reload());
enter().catch((error) => showAlone("Dashboard", problem(error.message)));
