// The server knows the rules and remembers no game: each request carries all of its moves.

export async function get(path) {
  return (await send(path)).json();
}

/** The answer to a request that needs no search. */
export async function ask(path, body, signal) {
  return (await post(path, body, signal)).json();
}

/** The game, with a position for each ply of `{game, moves}`. */
export const describe = (position, signal) => ask("game", position, signal);

async function post(path, body, signal) {
  const headers = { "Content-Type": "application/json" };
  return send(path, { method: "POST", headers, body: JSON.stringify(body), signal });
}

/**
 * Runs a search on the server, which sends lines of JSON: `{depth}` or `{found}`, then the answer.
 * Aborting `signal` hangs up, which stops the search, and then this never returns an answer.
 */
export async function search(path, body, signal, onProgress = () => {}) {
  for await (const line of linesOf(await post(path, body, signal))) {
    signal.throwIfAborted();
    const message = JSON.parse(line);
    if ("error" in message) throw new Error(message.error);
    if ("answer" in message) return message.answer;
    onProgress(message);
  }
  throw new Error("The server stopped before it answered.");
}

function noAnswer() {
  throw new Error("The server does not answer. Is inarow serve still running?");
}

async function send(path, request) {
  const response = await fetch(`api/${path}`, request).catch(noAnswer);
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({}));
  throw new Error(refusal.error ?? `The server failed with status ${response.status}.`);
}

async function* linesOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const read = () => reader.read().catch(noAnswer);
  let unfinished = "";
  for (let chunk = await read(); !chunk.done; chunk = await read()) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop();
    yield* lines;
  }
}
