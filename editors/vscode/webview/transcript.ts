/** The turns of a chat. */

import type { BlockAction, Turn } from "../src/chat/messages";
import { button, element, sending } from "./dom";
import { renderMarkdown } from "./markdown";

const ACTIONS: Record<BlockAction, string> = {
  apply: "Apply",
  insert: "Insert",
  copy: "Copy",
  newFile: "New File",
};
const WELCOME =
  "Ask about the code at your cursor, or ask for a change. Type / for commands, and @ to attach something.";

export const transcript = element("main", "transcript");
transcript.setAttribute("role", "log");

let streaming: { text: string; into: HTMLElement; isDrawn: boolean } | undefined;

export function showTurns(turns: Turn[], isBusy: boolean): void {
  streaming = undefined;
  const shown = turns.map((turn, index) => {
    const isLast = index === turns.length - 1;
    return drawTurn(turn, isLast, isLast && isBusy);
  });
  keepingTheEndInView(() => {
    transcript.replaceChildren(...(shown.length ? shown : [element("p", "welcome", WELCOME)]));
  }, isBusy);
}

export function appendText(text: string): void {
  const reply = streaming;
  if (!reply) return;
  reply.text += text;
  if (!reply.isDrawn) return;
  reply.isDrawn = false;
  requestAnimationFrame(() => {
    reply.isDrawn = true;
    keepingTheEndInView(() => {
      renderMarkdown(reply.into, reply.text);
    });
  });
}

function drawTurn(turn: Turn, isLast: boolean, isStreaming: boolean): HTMLElement {
  const question = element("div", "question", turn.message);
  if (turn.about) question.append(element("span", "about", turn.about));
  const reply = element("div", isStreaming ? "reply streaming" : "reply");
  renderMarkdown(reply, turn.reply);
  if (isStreaming) streaming = { text: turn.reply, into: reply, isDrawn: true };
  // A block of an unfinished reply may be only half there.
  else if (!turn.error) reply.querySelectorAll("pre").forEach(addActions);

  const section = element("section", "turn", question, reply);
  section.append(...turn.notes.map((note) => element("p", "note", note)));
  if (turn.error) section.append(element("p", "note error", turn.error));
  if (isLast && !isStreaming) {
    const remedy = turn.remedy ? [button(turn.remedy, sending({ type: "remedy" }), "primary")] : [];
    section.append(element("div", "row", ...remedy, button("Retry", sending({ type: "retry" }))));
  }
  return section;
}

function addActions(block: HTMLPreElement): void {
  const code = block.textContent;
  const language = /language-(\S+)/.exec(block.firstElementChild?.className ?? "")?.[1] ?? "";
  const buttons = Object.entries(ACTIONS).map(([action, label]) =>
    button(label, sending({ type: "block", action: action as BlockAction, code, language })),
  );
  block.before(element("div", "row actions", ...buttons));
}

/** Unless the user has scrolled up to read. */
function keepingTheEndInView(change: () => void, always = false): void {
  const wasAtTheEnd = transcript.scrollHeight - transcript.scrollTop - transcript.clientHeight < 40;
  change();
  if (wasAtTheEnd || always) transcript.scrollTop = transcript.scrollHeight;
}
