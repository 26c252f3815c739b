// For the scripts of the team server's web pages, which have no Node packages of their own.
import js from "@eslint/js";

const BROWSER = `AbortController addEventListener Audio Blob cancelAnimationFrame document fetch
  FormData getSelection history location MediaRecorder navigator removeEventListener
  requestAnimationFrame ResizeObserver sessionStorage setTimeout URL URLSearchParams WebSocket`;
const globals = Object.fromEntries(BROWSER.split(/\s+/).map((name) => [name, "readonly"]));

export default [js.configs.recommended, { languageOptions: { globals } }];
