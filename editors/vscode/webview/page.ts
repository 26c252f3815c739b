/** The chat's page. */

import type { ToPage } from "../src/chat/messages";
import { composer, insert, setBusy, setSetting } from "./composer";
import { post } from "./dom";
import { revealQuestions, showQuestions } from "./questions";
import { appendText, showStep, showTurns, transcript } from "./transcript";

document.body.append(transcript, composer);

window.addEventListener("message", ({ data }: MessageEvent<ToPage>) => {
  if (data.type === "chat") {
    showTurns(data.turns, data.isBusy);
    setBusy(data.isBusy);
  } else if (data.type === "text") appendText(data.text);
  else if (data.type === "step") showStep(data.step);
  else if (data.type === "questions") showQuestions(data.questions);
  else if (data.type === "revealQuestions") revealQuestions();
  else if (data.type === "setting") setSetting(data.model, data.about, data.commands);
  else insert(data.text);
});
window.addEventListener("focus", () => {
  if (document.activeElement === document.body)
    composer.querySelector("textarea")?.focus({ preventScroll: true });
});

post({ type: "ready" });
