// Talking to the server and to the user. Text from either is only ever set as text.

export const $ = (id) => document.getElementById(id);
export const chosen = (name) => document.querySelector(`[name=${name}]:checked`).value;
export const stem = (name) => name.replace(/\.[^.]*$/, "");

export function choose(name, value) {
  document.querySelector(`[name=${name}][value=${value}]`).click();
}

export function onChoice(name, listener) {
  for (const input of document.getElementsByName(name)) input.addEventListener("change", listener);
}

export function onFile(id, listener) {
  $(id).addEventListener("change", () => {
    const [file] = $(id).files;
    $(id).value = ""; // or the same file could not be chosen again
    if (file) listener(file);
  });
}

export async function ask(method, path, query = {}, body = undefined) {
  const given = Object.entries(query).filter(([, value]) => value != null);
  const reply = await fetch(`api/${path}?${new URLSearchParams(given)}`, { method, body }).catch(() => {
    throw new Error("The studio does not answer. Start it again with: figureground studio");
  });
  if (reply.ok) return reply;
  const { detail } = await reply.json().catch(() => ({}));
  throw new Error(typeof detail === "string" ? detail : `The studio failed (${reply.status}).`);
}

export async function upload(role, file) {
  return (await ask("POST", `open/${role}`, { name: file.name }, file)).json();
}

export function complain(message) {
  $("problem").firstChild.textContent = message;
  $("problem").hidden = !message;
}

let running = 0;

/** Run a task with a status line, and show its failure. Says whether it worked. */
export async function attempt(status, task) {
  $("status").textContent = status;
  running += 1;
  complain("");
  try {
    await task();
    return true;
  } catch (error) {
    complain(error.message);
    return false;
  } finally {
    if (--running === 0) $("status").textContent = "";
  }
}

/** Calls that arrive while `task` runs become one more run after it. */
export function latestOnly(task) {
  let busy = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (busy) return;
    busy = true;
    while (wanted) {
      wanted = false;
      await task();
    }
    busy = false;
  };
}

export function save(blob, name) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}
