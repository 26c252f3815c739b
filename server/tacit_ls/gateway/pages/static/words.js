const compact = new Intl.NumberFormat(undefined, {
  notation: "compact",
  maximumSignificantDigits: 3,
});

export const short = (value) => compact.format(value);
export const percent = (value) => `${Math.round(value * 100)}%`;
export const duration = (value) =>
  value && value < 1 ? `${short(value * 1000)} ms` : `${short(value)} s`;
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const day = (date) => date.toLocaleDateString(undefined, { month: "short", day: "numeric" });
export const moment = (seconds) =>
  new Date(seconds * 1000).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** Whoever approves a lesson must see all that a model will read of it, in its true order. */
export const visible = (text) =>
  text.replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, (each) => `\\u{${each.codePointAt(0).toString(16)}}`);
