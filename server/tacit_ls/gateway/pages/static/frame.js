import { h, put } from "./elements.js";

const brand = () =>
  h("span", { class: "brand" }, h("img", { src: "static/icon.svg", alt: "" }), "Tacit");

/** A page for one who is not let in yet. */
export function showAlone(title, ...content) {
  document.title = `${title} · Tacit`;
  put(
    document.body,
    h("main", { class: "alone card stack" }, brand(), h("h1", {}, title), content),
  );
}

/** Each of `pages` has a `name` for its address, a `title`, and `draw`. */
export function showPages(pages, ...corner) {
  const links = pages.map((each) => h("a", { href: `#${each.name}` }, each.title));
  const main = h("main", { class: "stack" });
  const header = h(
    "header",
    {},
    brand(),
    h("nav", {}, links),
    h("div", { class: "row who" }, corner),
  );
  function turn() {
    const page = pages.find((each) => `#${each.name}` === location.hash) ?? pages[0];
    links.forEach((link, at) => (link.ariaCurrent = pages[at] === page ? "page" : null));
    document.title = `${page.title} · Tacit`;
    const heading = h("h1", { tabindex: -1 }, page.title);
    put(main, heading, page.draw());
    (main.querySelector("[autofocus]") ?? heading).focus();
  }
  put(document.body, header, main);
  addEventListener("hashchange", turn);
  turn();
}
