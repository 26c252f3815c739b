/** The box that a message is typed in, with its list of commands and mentions. */

import type { SlashCommand } from "../src/protocol";
import { button, element, post, sending } from "./dom";

const MENTIONS: Record<string, string> = {
  "@file": "the whole current file",
  "@path": "pick another file",
  "@diff": "uncommitted changes",
  "@problems": "errors and warnings",
  "@terminal": "the terminal's selection",
};

const box = element("textarea", "box");
const list = element("ul", "words");
const withSelection = element("input", "");
const about = element("span", "");
const selection = element("label", "about", withSelection, about);
const model = button("", sending({ type: "pickModel" }), "quiet model");
const send = button("Send", submit, "primary");
const stop = button("Stop", sending({ type: "stop" }), "primary");
let meanings = MENTIONS;
let matches: string[] = [];
let chosen = 0;

export const composer = element(
  "footer",
  "composer",
  list,
  selection,
  box,
  element("div", "row", model, send, stop),
);

Object.assign(box, { rows: 2, placeholder: "Ask Tacit", ariaLabel: "Message" });
Object.assign(withSelection, { type: "checkbox", checked: true });
list.setAttribute("role", "listbox");
model.title = "Choose the model";
box.addEventListener("input", suggest);
box.addEventListener("keydown", (event) => {
  if (!event.isComposing && handleKey(event)) event.preventDefault();
});

export function setBusy(isBusy: boolean): void {
  send.hidden = isBusy;
  stop.hidden = !isBusy;
}

export function setSetting(modelName: string, place: string, commands: SlashCommand[]): void {
  const named = commands.map(
    ({ name, description }) => [name.replace(/^\/?/, "/"), description] as const,
  );
  const isNew = named.some(([name]) => !(name in meanings));
  meanings = { ...Object.fromEntries(named), ...MENTIONS };
  if (isNew) suggest();
  model.textContent = modelName;
  about.textContent = place;
  selection.hidden = !place;
}

export function insert(text: string): void {
  box.setRangeText(text, box.selectionEnd, box.selectionEnd, "end");
  box.focus();
}

function handleKey({ key, shiftKey }: KeyboardEvent): boolean {
  const word = matches[chosen];
  if (word && (key === "ArrowDown" || key === "ArrowUp")) {
    showMatches(matches, (chosen + (key === "ArrowUp" ? matches.length - 1 : 1)) % matches.length);
  } else if (word && (key === "Tab" || (key === "Enter" && word !== box.value))) complete(word);
  else if (key === "Enter" && !shiftKey) submit();
  else if (key === "Escape" && word) showMatches([]);
  else if (key === "Escape") post({ type: "stop" });
  else return false;
  return true;
}

function submit(): void {
  if (!box.value.trim() || send.hidden) return;
  post({ type: "send", message: box.value.trim(), withSelection: withSelection.checked });
  box.value = "";
  showMatches([]);
}

function typedWord(): string {
  return /^\/\S*$|(?<=^|\s)@\w*$/.exec(box.value.slice(0, box.selectionEnd))?.[0] ?? "";
}

function suggest(): void {
  const typed = typedWord();
  showMatches(typed ? Object.keys(meanings).filter((word) => word.startsWith(typed)) : []);
}

function showMatches(words: string[], index = 0): void {
  matches = words;
  chosen = index;
  const items = words.map((word, at) => {
    const item = element("li", "", element("b", "", word), ` ${meanings[word] ?? ""}`);
    Object.assign(item, { role: "option", ariaSelected: String(at === index) });
    item.addEventListener("click", () => {
      complete(word);
    });
    return item;
  });
  list.replaceChildren(...items);
  items[index]?.scrollIntoView({ block: "nearest" });
}

function complete(word: string): void {
  const text = word === "@path" ? "" : `${word} `;
  box.setRangeText(text, box.selectionEnd - typedWord().length, box.selectionEnd, "end");
  showMatches([]);
  box.focus();
  if (!text) post({ type: "pickFile" });
}
