// Every address is relative, so a proxy may serve the pages under any path.

// Two servers behind one proxy share a storage, and must not be sent each other's tokens.
const TOKEN = `tacit.token ${location.pathname}`;
const REASON = `tacit.reason ${location.pathname}`;

export const token = () => sessionStorage.getItem(TOKEN);

export async function signIn(secret) {
  const made = await api("tokens", { method: "POST", bearer: secret });
  sessionStorage.setItem(TOKEN, made.token);
}

/** Loading afresh leaves nothing of one user's for the next: no chat, socket or microphone. */
export function signOut(reason = "") {
  sessionStorage.removeItem(TOKEN);
  sessionStorage.setItem(REASON, reason);
  location.reload();
}

export function takeReason() {
  const reason = sessionStorage.getItem(REASON);
  sessionStorage.removeItem(REASON);
  return reason;
}

export async function api(path, options) {
  const response = await request(path, options);
  return response.status === 204 ? null : response.json();
}

export async function request(path, { method, query, json, body, bearer, signal } = {}) {
  const headers = { Authorization: `Bearer ${bearer ?? token()}` };
  if (json) headers["Content-Type"] = "application/json";
  body ??= json && JSON.stringify(json);
  method ??= body ? "POST" : "GET";
  const address = `v1/${path}${query ? `?${new URLSearchParams(query)}` : ""}`;
  const response = await fetch(address, { method, headers, body, signal, cache: "no-store" }).catch(
    () => {
      throw new Error("The server did not answer. Check that it is running, and try again.");
    },
  );
  if (response.ok) return response;
  const answer = await response.json().catch(() => null);
  const message = answer?.error?.message ?? `The server answered ${response.status}. Try again.`;
  if (response.status === 401 && !bearer) signOut(message);
  throw Object.assign(new Error(message), { code: answer?.error?.code });
}
