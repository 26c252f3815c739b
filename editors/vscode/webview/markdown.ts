/** A reply as Markdown. Raw HTML is escaped, and there are no images to load. */

import hljs from "highlight.js/lib/common";
import MarkdownIt from "markdown-it";

const markdown = new MarkdownIt({
  html: false,
  highlight: (code, language) =>
    hljs.getLanguage(language) ? hljs.highlight(code, { language }).value : "",
}).disable("image");
markdown.validateLink = (url) => /^https?:\/\//i.test(url);

export function renderMarkdown(into: HTMLElement, text: string): void {
  // Reasoning is gone from the finished reply, and should not flash by before that.
  into.innerHTML = markdown.render(text.replace(/^\s*<think>[\s\S]*?(<\/think>|$)/, ""));
}
