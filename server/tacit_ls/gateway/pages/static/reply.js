// A model's text. It gets no links or images: with those, a planted instruction could send
// the conversation elsewhere.

import { copyButton, h, put } from "./elements.js";

/** Prose and fenced code, in order. A fence that is still open runs to the end. */
export function blocksOf(text) {
  const blocks = [{ lines: [] }];
  for (const line of text.split(/\r?\n/)) {
    const last = blocks.at(-1);
    const [, indent, fence, info] = /^( *)(`{3,}(?!.*`)|~{3,})(.*)$/.exec(line) ?? [];
    if (!last.fence && fence) {
      blocks.push({ fence, indent: indent.length, language: info.trim(), lines: [] });
    } else if (fence?.startsWith(last.fence) && !info.trim() && indent.length < last.indent + 4) {
      blocks.push({ lines: [] });
    } else {
      last.lines.push(last.indent ? line.replace(new RegExp(`^ {0,${last.indent}}`), "") : line);
    }
  }
  return blocks
    .map(({ fence, language, lines }) => ({ isCode: !!fence, language, text: lines.join("\n") }))
    .filter((each) => each.isCode || each.text.trim());
}

/** Blocks stay in place as the text grows, so that Copy and a selection survive the stream. */
export function showReply(element, text) {
  const blocks = blocksOf(text);
  blocks.forEach((block, at) => {
    let shown = element.children[at];
    if (shown?.matches("figure") !== block.isCode) {
      const made = block.isCode ? codeBlock() : h("p");
      if (shown) shown.replaceWith(made);
      else element.append(made);
      shown = made;
    }
    if (block.isCode) shown.querySelector("span").textContent = block.language;
    if (shown.source === block.text) return;
    shown.source = block.text;
    if (block.isCode) shown.querySelector("code").textContent = block.text;
    else put(shown, prose(block.text.trim()));
  });
  while (element.children.length > blocks.length) element.lastChild.remove();
}

function codeBlock() {
  const code = h("code");
  return h(
    "figure",
    { class: "code" },
    h("figcaption", {}, h("span"), copyButton(code)),
    h("pre", {}, code),
  );
}

function prose(text) {
  return text.split(/(`[^`\n]+`|\*\*[^\s*][^*\n]*\*\*|^#{1,6} .+$)/m).map((part, at) => {
    if (at % 2 === 0) return part;
    if (part.startsWith("`")) return h("code", {}, part.slice(1, -1));
    return h(
      "strong",
      {},
      prose(part.startsWith("#") ? part.replace(/^[# ]+/, "") : part.slice(2, -2)),
    );
  });
}
