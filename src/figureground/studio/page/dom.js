// Small tools for the page. Text from the user or the server is only ever set as text.

export const $ = (id) => document.getElementById(id);
export const all = (selector) => [...document.querySelectorAll(selector)];
export const chosen = (name) => document.querySelector(`[name=${name}]:checked`).value;
export const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
export const fromTemplate = (id) => $(id).content.firstElementChild.cloneNode(true);
export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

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

/** A key without Ctrl or ⌘, unless it is meant for a list or a dialog. */
export function onKey(listener) {
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("select, dialog")) return;
    listener(event);
  });
}

export function download(blob, name) {
  const link = make("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}
