/** What the agent asks permission for, in full. Nothing here ever takes the focus. */

import type { Question } from "../src/protocol";
import { button, element, sending } from "./dom";

/** So that a click meant for one question cannot land on the next. */
const SETTLING_MS = 600;

export const questions = element("div", "questions");

export function showQuestions(open: Question[]): void {
  questions.replaceChildren(...open.map(drawQuestion));
  revealQuestions();
}

/** From the top, since the start of a long command matters as much as its end. */
export function revealQuestions(): void {
  questions.firstElementChild?.scrollIntoView({ block: "start" });
}

function drawQuestion({ id, text, choices, about }: Question): HTMLElement {
  const buttons = choices.map((choice, index) => {
    const made = button(
      choice,
      sending({ type: "answer", id, choice }),
      index ? "plain" : "primary",
    );
    made.disabled = true;
    setTimeout(() => (made.disabled = false), SETTLING_MS);
    return made;
  });
  const card = element("div", "approval", element("pre", "", text));
  if (about) card.prepend(element("div", "about", `Task: ${about}`));
  card.append(element("div", "row", ...buttons));
  return Object.assign(card, { role: "group", ariaLabel: "Approval" });
}
