/** The agent's steps. All that a tool returned is someone else's text, and stays text. */

import type { Step } from "../src/protocol";
import { element } from "./dom";

const MARKS = { running: "\u2026", done: "\u2713", failed: "\u2715" };

/** Those that the user has opened, which stay open when the chat is drawn again. */
const opened = new Set<string>();

export function drawStep(turn: string, { number, title, state, detail }: Step): HTMLElement {
  const key = `${turn} ${String(number)}`;
  const mark = Object.assign(element("span", "mark", MARKS[state]), {
    role: "img",
    ariaLabel: state,
  });
  const summary = element("summary", "", mark, element("span", "title", title));
  const body = element("pre", "", detail || (state === "running" ? "Working" : "No output"));
  const step = element("details", `step ${state}`, summary, body);
  step.dataset.number = String(number);
  step.open = opened.has(key);
  summary.addEventListener("click", () => {
    if (!opened.delete(key)) opened.add(key);
  });
  return step;
}
