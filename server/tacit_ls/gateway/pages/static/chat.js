import { api } from "./api.js";
import { button, empty, field, h, loaded, options, problem, put } from "./elements.js";
import { blocksOf, showReply } from "./reply.js";
import { ask } from "./socket.js";
import { repositories } from "./team-lessons.js";
import { microphoneButton, readAloudButton } from "./voice.js";

const ENDINGS = { cancelled: "Stopped.", length: "The reply was cut off at the model's limit." };

export const chatPage = (me) =>
  loaded(async () => {
    const [models, known] = await Promise.all([
      api("models"),
      me.seesLessons ? repositories().catch(() => []) : [], // Chat outlives the database.
    ]);
    if (!models.data.length) throw new Error("The server has no model just now.");
    return conversation(models.data, known);
  }).element;

function conversation(models, known) {
  const model = h("select", {}, options(models.map(({ id }) => [id, id])));
  const lessons = h("select", {}, options([["", "None"], ...known.map((each) => [each, each])]));
  const log = h("div", { class: "log stack", role: "log", "aria-label": "Conversation" });
  const problems = h("div");
  const placeholder = "Enter sends, and Shift+Enter starts a line";
  const box = h("textarea", {
    "aria-label": "Message",
    rows: 2,
    autofocus: true,
    placeholder,
    onkeydown,
  });
  const send = h("button", { class: "primary" }, "Send");
  let messages, running;

  function setRunning(controller) {
    running = controller;
    send.textContent = running ? "Stop" : "Send";
    log.ariaBusy = Boolean(running);
  }

  function startOver() {
    running?.abort();
    messages = [];
    put(problems);
    put(log, empty("Ask about code. The conversation stays in this tab, until you reload it."));
    box.focus();
  }

  function onkeydown(event) {
    if (event.key === "Escape") running?.abort();
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    if (!running) box.form.requestSubmit();
  }

  async function onsubmit(event) {
    event.preventDefault();
    if (running) return running.abort();
    if (!box.value.trim()) return;
    const question = { role: "user", content: box.value };
    const history = messages;
    const request = { model: model.value, messages: [...history, question] };
    if (lessons.value) request.tacit = { lessons: lessons.value };
    setRunning(new AbortController());
    box.value = "";
    put(problems);
    if (!history.length) put(log);
    const content = await exchange(log, problems, request, running.signal);
    if (content) history.push(question, { role: "assistant", content });
    // An unanswered question goes back into the box, unless a new chat has begun since.
    else if (history === messages) box.value ||= question.content;
    setRunning(null);
  }

  const microphone = microphoneButton(problems, (words) => {
    box.value = [box.value.trimEnd(), words].filter(Boolean).join(" ");
    box.focus();
  });
  addEventListener("hashchange", () => (log.scrollTop = log.scrollHeight));
  startOver();
  requestAnimationFrame(() => box.focus());
  const choices = [field("Model", model), known.length > 0 && field("Team lessons", lessons)];
  return h(
    "div",
    { class: "chat" },
    h("div", { class: "row choices" }, choices, button("New chat", startOver, "last")),
    log,
    h(
      "form",
      { class: "stack", onsubmit },
      problems,
      box,
      h("div", { class: "row end" }, microphone, send),
    ),
  );
}

/** Shows a question and its answer as it comes. One that gets no words is taken out again. */
async function exchange(log, problems, request, signal) {
  const reply = h("div", { class: "stack" });
  const foot = h("div", { class: "row quiet" }, "Waiting for the model…");
  const turns = [
    h("article", { class: "question", "aria-label": "You" }, request.messages.at(-1).content),
    h("article", { class: "answer stack", "aria-label": "Reply" }, reply, foot),
  ];
  let text = "";
  let frame = null;
  function draw(...ending) {
    const isAtTheEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 60;
    cancelAnimationFrame(frame);
    frame = null;
    showReply(reply, text);
    put(foot, ending);
    if (isAtTheEnd) log.scrollTop = log.scrollHeight;
  }
  function onText(piece) {
    text += piece;
    if (text) frame ??= requestAnimationFrame(() => draw());
  }
  log.append(...turns);
  log.scrollTop = log.scrollHeight;
  const finish = await ask(request, onText, signal).catch((error) => {
    put(problems, problem(error.message));
    return "failed";
  });
  const spoken = blocksOf(text)
    .filter((each) => !each.isCode)
    .map((each) => each.text.replace(/[`*#]/g, "").trim())
    .join("\n");
  draw(spoken ? readAloudButton(problems, spoken) : null, ENDINGS[finish]);
  if (text) return text;
  turns.forEach((each) => each.remove());
  if (finish !== "failed" && !signal.aborted)
    put(problems, problem("The model said nothing. Try again."));
  return "";
}
