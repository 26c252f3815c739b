/** The files that a turn of the agent would change. */

import { type ListedFile, outcomeOf, titleOf } from "../src/chat/messages";
import { button, element, sending } from "./dom";

const KINDS = { edit: "edit", create: "new", delete: "delete", move: "move" };

export function drawFiles(whole: string, files: ListedFile[]): HTMLElement {
  const list = element("ul", "", ...files.map((file) => drawFile(whole, file)));
  const card = element("div", "files", list);
  if (files.length > 1 && files.some((file) => file.state === "pending")) {
    const buttons = [
      button("Review", sending({ type: "review", whole }), "primary"),
      button("Accept All", sending({ type: "accept", whole })),
      button("Reject All", sending({ type: "reject", whole })),
    ];
    card.append(element("div", "row", ...buttons));
  }
  return card;
}

function drawFile(whole: string, file: ListedFile): HTMLElement {
  const [title, outcome] = [titleOf(file), outcomeOf(file)];
  const facts = element("span", "facts", KINDS[file.kind]);
  if (file.added) facts.append(element("span", "added", ` +${String(file.added)}`));
  if (file.removed) facts.append(element("span", "removed", ` \u2212${String(file.removed)}`));
  if (outcome) {
    const name = element("span", "name", title);
    return element("li", "decided", name, facts, element("span", "outcome", outcome));
  }
  const decision = (type: "accept" | "reject", mark: string, verb: string) =>
    Object.assign(button(mark, sending({ type, whole, id: file.id })), {
      title: verb,
      ariaLabel: `${verb} ${title}`,
    });
  return element(
    "li",
    "",
    button(title, sending({ type: "review", whole, id: file.id }), "quiet name"),
    facts,
    decision("accept", "\u2713", "Accept"),
    decision("reject", "\u2715", "Reject"),
  );
}
