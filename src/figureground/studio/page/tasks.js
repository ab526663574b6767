// Work that takes a while: its status line, its failure, and finishing it before the page is left.

import { $ } from "./dom.js";

const running = new Set();
const essential = new Set();

export function complain(message) {
  $("problem").firstChild.textContent = message;
  $("problem").hidden = !message;
}

function showStatus() {
  $("status").textContent = [...running].findLast(({ status }) => status)?.status ?? "";
  document.body.setAttribute("aria-busy", running.size > 0);
}

/** Run `task` under a status line. It is given a function that changes that line. */
export async function busy(status, task) {
  const entry = { status };
  running.add(entry);
  showStatus();
  try {
    return await task((update) => {
      entry.status = update;
      showStatus();
    });
  } finally {
    running.delete(entry);
    showStatus();
  }
}

/** The same for something that the user has asked for, whose failure is shown. */
export function attempt(status, task) {
  complain("");
  return busy(status, task).catch((error) => complain(error.message));
}

/** Calls that arrive while `task` runs become one more run after it. */
export function latestOnly(task) {
  let current = null;
  let isWanted = false;
  async function drain() {
    try {
      while (isWanted) {
        isWanted = false;
        await task(() => isWanted);
      }
    } finally {
      current = null;
    }
  }
  return () => {
    isWanted = true;
    return (current ??= drain());
  };
}

/** Make `leaveFor` wait for a promise. */
export function finishBeforeLeaving(promise) {
  essential.add(promise);
  promise.finally(() => essential.delete(promise));
}

export async function leaveFor(address) {
  while (essential.size) await Promise.allSettled(essential);
  location.assign(address);
}
