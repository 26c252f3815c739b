/** Others' text, made fit for a label or a notification. */

export function oneLine(text: string): string {
  return text.replace(/\s*\n\s*/g, " ");
}

/** `$(name)` would be drawn as an icon. */
export function plainLabel(text: string): string {
  return oneLine(text).replaceAll("$(", "$\u200b(");
}

/** Notifications turn `[text](command:...)` into a link, and a message may quote the model. */
export function asPlainText(message: string): string {
  return message.replaceAll("](", "] (");
}

export function linesOf(text: string): string[] {
  return text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : [];
}
