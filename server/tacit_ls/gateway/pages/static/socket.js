import { signOut, token } from "./api.js";

/**
 * Asks on a socket of its own, since an idle one would be cut by a proxy or a node's restart.
 * Resolves with why the answer ended. Aborting `signal` frees the model.
 */
export function ask(request, onText, signal) {
  const address = new URL("v1/chat/ws", location.href);
  address.protocol = address.protocol.replace("http", "ws");
  const socket = new WebSocket(address);
  const send = (message) => socket.send(JSON.stringify(message));
  let finish = "stop";
  return new Promise((resolve, reject) => {
    signal.onabort = () => resolve("cancelled");
    socket.onopen = () => (signal.aborted ? socket.close() : send({ key: token() }));
    socket.onclose = () => reject(new Error("The connection to the server was lost. Try again."));
    socket.onmessage = ({ data }) => {
      const { type, chunk, error = chunk?.error } = JSON.parse(data);
      if (signal.aborted) return;
      if (error?.code === "invalid_api_key") signOut(error.message);
      if (error) reject(new Error(error.message ?? String(error)));
      else if (type === "ready") send({ type: "chat", id: "answer", request });
      else if (type === "done") resolve(finish);
      else if (chunk?.choices?.length) {
        const [choice] = chunk.choices;
        finish = choice.finish_reason ?? finish;
        onText((choice.delta ?? choice.message)?.content ?? "");
      }
    };
  }).finally(() => socket.readyState === WebSocket.OPEN && socket.close());
}
