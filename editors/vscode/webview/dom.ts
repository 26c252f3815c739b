/** Building elements, and speaking to the extension. */

import type { FromPage } from "../src/chat/messages";

const extension = acquireVsCodeApi();

export function post(message: FromPage): void {
  extension.postMessage(message);
}

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

export function button(label: string, onClick: () => void, className = "quiet"): HTMLButtonElement {
  const made = element("button", className, label);
  made.addEventListener("click", onClick);
  return made;
}

export function sending(message: FromPage): () => void {
  return () => {
    post(message);
  };
}
