/** The turns of a chat. */

import type { BlockAction, Turn } from "../src/chat/messages";
import type { Step } from "../src/protocol";
import { button, element, sending } from "./dom";
import { drawFiles } from "./files";
import { renderMarkdown } from "./markdown";
import { questions, revealQuestions } from "./questions";
import { drawStep } from "./steps";

const ACTIONS: Record<BlockAction, string> = {
  apply: "Apply",
  insert: "Insert",
  copy: "Copy",
  newFile: "New File",
};
const WELCOME =
  "Ask about the code at your cursor, or ask for a change. /agent takes on a task in many files. Type / for commands, and @ to attach something.";

const NEAR_THE_END = 40;
/** Asking these again would do them twice. */
const NOT_TO_RETRY = /^\/(task|rollback)\b/;

const sections = element("div", "");
export const transcript = element("main", "transcript", sections, questions);
transcript.setAttribute("role", "log");

let streaming: { turn: string; text: string; into: HTMLElement; isDrawn: boolean } | undefined;

// The view shrinks when one below it opens.
let lastHeight = 0;
new ResizeObserver(() => {
  const { scrollHeight, scrollTop, clientHeight } = transcript;
  if (scrollHeight - scrollTop - lastHeight < NEAR_THE_END) transcript.scrollTop = scrollHeight;
  lastHeight = clientHeight;
  revealQuestions();
}).observe(transcript);

export function showTurns(turns: Turn[], isBusy: boolean): void {
  const isNewTurn = isBusy && streaming?.turn !== turns.at(-1)?.id;
  streaming = undefined;
  const shown = turns.map((turn, index) => {
    const isLast = index === turns.length - 1;
    return drawTurn(turn, isLast, isLast && isBusy);
  });
  keepingTheEndInView(() => {
    sections.replaceChildren(...(shown.length ? shown : [element("p", "welcome", WELCOME)]));
  }, isNewTurn);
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

/** A new step ends the words before it, and the next words start below it. */
export function showStep(step: Step): void {
  const reply = streaming;
  if (!reply) return;
  const drawn = drawStep(reply.turn, step);
  const known = reply.into.parentElement?.querySelector(`[data-number="${String(step.number)}"]`);
  keepingTheEndInView(() => {
    if (known) known.replaceWith(drawn);
    else {
      reply.into.before(drawWords(reply.text), drawn);
      reply.text = "";
      renderMarkdown(reply.into, "");
    }
  });
}

function drawWords(text: string): HTMLElement {
  const words = element("div", "aside");
  renderMarkdown(words, text);
  return words;
}

function drawTurn(turn: Turn, isLast: boolean, isStreaming: boolean): HTMLElement {
  const question = element("div", "question", turn.message);
  if (turn.about) question.append(element("span", "about", turn.about));
  const reply = element("div", isStreaming ? "reply streaming" : "reply");
  renderMarkdown(reply, turn.reply);
  if (isStreaming) streaming = { turn: turn.id, text: turn.reply, into: reply, isDrawn: true };
  // A block of an unfinished reply may be only half there.
  else if (!turn.error) reply.querySelectorAll("pre").forEach(addActions);

  const steps = turn.steps.flatMap((step) => [drawWords(step.words), drawStep(turn.id, step)]);
  const section = element("section", "turn", question, ...steps, reply);
  if (turn.whole && turn.files) section.append(drawFiles(turn.whole, turn.files));
  section.append(...turn.notes.map((note) => element("p", "note", note)));
  if (turn.error) section.append(element("p", "note error", turn.error));
  if (isLast && !isStreaming) {
    const remedy = turn.remedy ? [button(turn.remedy, sending({ type: "remedy" }), "primary")] : [];
    section.append(element("div", "row", ...remedy, ...retryOrRollBack(turn)));
  }
  return section;
}

function retryOrRollBack({ message, steps, whole, error }: Turn): HTMLElement[] {
  // After a turn that changed nothing, it would take back an earlier one.
  if (whole && steps.length) return [button("Roll Back", sending({ type: "rollBack" }))];
  return !error && NOT_TO_RETRY.test(message) ? [] : [button("Retry", sending({ type: "retry" }))];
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
  const wasAtTheEnd =
    transcript.scrollHeight - transcript.scrollTop - transcript.clientHeight < NEAR_THE_END;
  change();
  if (wasAtTheEnd || always) transcript.scrollTop = transcript.scrollHeight;
}
