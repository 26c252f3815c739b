// Everything on a page is made here, and a string only ever becomes a text node.

export const h = (tag, ...rest) => fill(document.createElement(tag), ...rest);
export const svg = (tag, ...rest) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), ...rest);

const isThere = (value) => value !== null && value !== undefined && value !== false;

function fill(element, attributes, ...children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (isThere(value)) element.setAttribute(name, value === true ? "" : value);
  }
  return put(element, children);
}

export function put(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isThere));
  return element;
}

export const empty = (...words) => h("p", { class: "empty" }, words);
export const badge = (word, tone = "") => h("span", { class: `badge ${tone}` }, word);
export const field = (name, control) =>
  h("label", { class: "field" }, h("span", {}, name), control);
export const options = (pairs) => pairs.map(([value, name]) => h("option", { value }, name));
export const section = (title, ...content) =>
  h("section", { "aria-label": title }, h("h2", {}, title), content);

/** Messages mark commands and names with backticks. */
export const worded = (text) =>
  text.split(/`([^`\n]+)`/).map((part, at) => (at % 2 ? h("code", {}, part) : part));

export const problem = (message, ...more) =>
  h("div", { class: "problem", role: "alert" }, h("span", {}, worded(message)), more);

/** Its failure shows in `problems`. It is not disabled meanwhile, which would lose the focus. */
export function attempt(problems, work) {
  let isBusy = false;
  return async (event) => {
    event.preventDefault();
    if (isBusy) return;
    const control = event.submitter ?? event.currentTarget;
    isBusy = control.ariaBusy = true;
    put(problems);
    try {
      await work(control);
    } catch (error) {
      put(problems, problem(error.message)).scrollIntoView({ block: "nearest" });
    } finally {
      isBusy = control.ariaBusy = false;
    }
  };
}

export const button = (name, onclick, tone) =>
  h("button", { type: "button", class: tone, onclick }, name);

/** A part of a page that `draw` fills, with its states. Only the latest `reload` is shown. */
export function loaded(draw) {
  const waiting = h("p", { class: "loading", role: "status" }, "Loading…");
  const element = h("div", { class: "stack", tabindex: -1 }, waiting);
  let latest = 0;
  async function reload() {
    const mine = ++latest;
    const failed = (error) => problem(error.message, button("Try again", reload));
    element.ariaBusy = true;
    const content = await draw(reload).catch(failed);
    if (mine !== latest) return;
    const hadFocus = element.contains(document.activeElement);
    put(element, content).ariaBusy = false;
    if (hadFocus) element.focus({ preventScroll: true });
  }
  reload();
  return { element, reload };
}

export function table(name, heads, rows) {
  const head = heads.map((each) => h("th", { scope: "col" }, each));
  const body = rows.map((row) =>
    h(
      "tr",
      {},
      row.map((each) => h("td", {}, each)),
    ),
  );
  const whole = h(
    "table",
    { "aria-label": name },
    h("thead", {}, h("tr", {}, head)),
    h("tbody", {}, body),
  );
  return h("div", { class: "scrolls" }, whole);
}

export function confirmed(question, verb, ...details) {
  return new Promise((resolve) => {
    const onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
    const answers = [
      button("Cancel", () => dialog.close()),
      button(verb, () => dialog.close("yes"), "danger"),
    ];
    const dialog = h(
      "dialog",
      { "aria-label": question, onclose },
      h(
        "div",
        { class: "stack" },
        h("h2", {}, question),
        details,
        h("div", { class: "row end" }, answers),
      ),
    );
    document.body.append(dialog);
    dialog.showModal();
  });
}

export function copyButton(source) {
  const copy = button("Copy", async () => {
    try {
      await navigator.clipboard.writeText(source.textContent);
      copy.textContent = "Copied";
    } catch {
      // A page on plain HTTP has no clipboard.
      getSelection().selectAllChildren(source);
      copy.textContent = document.execCommand("copy") ? "Copied" : "Selected";
    }
  });
  copy.addEventListener("blur", () => (copy.textContent = "Copy"));
  return copy;
}
