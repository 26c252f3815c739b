import { api, request } from "./api.js";
import { button, problem, put } from "./elements.js";

const LONGEST_RECORDING_MS = 120_000;
const LONGEST_SPEECH = 4096;
const REFUSALS = {
  NotAllowedError: "The browser may not use the microphone. Allow it for this site, and try again.",
  NotFoundError: "No microphone was found. Connect one, and try again.",
};

/** A button that starts `work`, and whose next press aborts the signal that `work` was given. */
function toggle(name, problems, work) {
  let running = null;
  const control = button(name, async () => {
    if (running) return running.abort();
    const stop = () => running.abort();
    running = new AbortController();
    put(problems);
    addEventListener("hashchange", stop); // Its button leaves with the page.
    try {
      await work(running.signal, (state) => (control.textContent = state));
    } catch (error) {
      put(problems, problem(REFUSALS[error.name] ?? error.message));
    } finally {
      removeEventListener("hashchange", stop);
      running = null;
      control.textContent = name;
    }
  });
  return control;
}

export const microphoneButton = (problems, onWords) =>
  toggle("Microphone", problems, async (signal, say) => {
    const sound = await record(signal, () => say("● Stop recording"));
    if (!sound) return;
    say("Transcribing…");
    const body = new FormData();
    body.append("file", sound, `speech.${/\/(\w+)/.exec(sound.type)?.[1] ?? "webm"}`);
    const words = sound.size ? (await api("audio/transcriptions", { body })).text.trim() : "";
    if (!words) throw new Error("No words were heard. Check the microphone, and try again.");
    onWords(words);
  });

async function record(signal, onStart) {
  if (!navigator.mediaDevices) {
    throw new Error(
      "Browsers allow a microphone only over HTTPS or on localhost. Use one of those.",
    );
  }
  const stream = await navigator.mediaDevices.getUserMedia({ audio: true });
  try {
    if (signal.aborted) return null;
    const recorder = new MediaRecorder(stream);
    const pieces = [];
    await new Promise((resolve) => {
      // It says that it records only once sound arrives, or the first word would be lost.
      recorder.ondataavailable = ({ data }) => {
        pieces.push(data);
        onStart();
      };
      recorder.onstop = resolve;
      signal.onabort = () => recorder.stop();
      setTimeout(() => recorder.stop(), LONGEST_RECORDING_MS);
      recorder.start(250);
    });
    return new Blob(pieces, { type: pieces[0]?.type });
  } finally {
    stream.getTracks().forEach((each) => each.stop());
  }
}

export const readAloudButton = (problems, text) =>
  toggle("Read aloud", problems, async (signal, say) => {
    say("Stop reading");
    try {
      const json = { input: [...text].slice(0, LONGEST_SPEECH).join("") };
      await play(await (await request("audio/speech", { json, signal })).blob(), signal);
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  });

function play(sound, signal) {
  const audio = new Audio(URL.createObjectURL(sound));
  return new Promise((resolve, reject) => {
    audio.onended = signal.onabort = resolve;
    audio.onerror = () => reject(new Error("The browser could not play the speech."));
    audio.play().catch(reject);
  }).finally(() => {
    audio.pause();
    URL.revokeObjectURL(audio.src);
  });
}
