// Talking to the server.

const STILL_WORKING = 202;
const STOPPED = "The studio has stopped. Start it again, and use the page that it opens; your documents are kept.";

export const documentKey = new URLSearchParams(location.search).get("document");
export const addressOf = (key) => `?${new URLSearchParams({ document: key })}`;
export const inDocument = (path = "", key = documentKey) => `api/documents/${encodeURIComponent(key)}${path}`;

/** A request, which is repeated while the server is still working; `onWait` is told why. */
export async function ask(method, address, content, { onWait, signal } = {}) {
  const isJson = content !== undefined && !(content instanceof Blob);
  const body = isJson ? JSON.stringify(content) : content;
  const headers = isJson ? { "Content-Type": "application/json" } : {};
  while (true) {
    const reply = await fetch(address, { method, body, headers, signal }).catch(() => {
      throw new Error(STOPPED);
    });
    if (reply.ok && reply.status !== STILL_WORKING) return reply;
    const { detail = "The studio failed; the terminal in which it runs says why." } = await reply.json().catch(() => ({}));
    if (!reply.ok) throw Object.assign(new Error(detail), { status: reply.status });
    onWait?.(detail);
  }
}

export async function askJson(...request) {
  return (await ask(...request)).json();
}

export function upload(address, file, signal) {
  return askJson("POST", `${address}?${new URLSearchParams({ name: file.name })}`, file, { signal });
}
