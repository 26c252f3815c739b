// For the web pages' scripts, with the extension's own ESLint.
import { createRequire } from "node:module";

const require = createRequire(new URL("../../editors/vscode/package.json", import.meta.url));
const BROWSER = `AbortController addEventListener Audio Blob cancelAnimationFrame document fetch
  FormData getSelection history location MediaRecorder navigator removeEventListener
  requestAnimationFrame ResizeObserver sessionStorage setTimeout URL URLSearchParams WebSocket`;
const globals = Object.fromEntries(BROWSER.split(/\s+/).map((name) => [name, "readonly"]));

export default [require("@eslint/js").configs.recommended, { languageOptions: { globals } }];
