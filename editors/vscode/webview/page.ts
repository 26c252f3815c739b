/** The chat's page. */

import type { ToPage } from "../src/chat/messages";
import { composer, insert, setBusy, setSetting } from "./composer";
import { post } from "./dom";
import { revealQuestions, showQuestions } from "./questions";
import { appendText, showStep, showTurns, transcript } from "./transcript";

document.body.append(transcript, composer);

window.addEventListener("message", ({ data }: MessageEvent<ToPage>) => {
  switch (data.type) {
    case "chat":
      showTurns(data.turns, data.isBusy);
      setBusy(data.isBusy);
      break;
    case "text":
      appendText(data.text);
      break;
    case "step":
      showStep(data.step);
      break;
    case "questions":
      showQuestions(data.questions);
      break;
    case "revealQuestions":
      revealQuestions();
      break;
    case "setting":
      setSetting(data.model, data.about, data.commands);
      break;
    case "insert":
      insert(data.text);
  }
});
window.addEventListener("focus", () => {
  if (document.activeElement === document.body)
    composer.querySelector("textarea")?.focus({ preventScroll: true });
});

post({ type: "ready" });
