// Starting exports, and the list of them with their progress.

import { ask, askJson, inDocument } from "./api.js";
import { $, download, fromTemplate, pause } from "./dom.js";
import { attempt, complain, finishBeforeLeaving, latestOnly } from "./tasks.js";
import { isPhoto, settings } from "./work.js";

const POLLING = 0.25; // seconds

const cards = new Map(); // by key; a card that was replaced would swallow a click
let listed = [];

const fileOf = ({ key }) => inDocument(`/files/${key}`);
const isRunning = ({ state }) => state === "running";

export function setUpExports() {
  $("export").textContent = isPhoto ? "Download" : "Export";
  $("export").onclick = () => finishBeforeLeaving(attempt("Exporting…", start));
  addEventListener("focus", follow);
  follow();
}

async function start(onWait) {
  $("export").disabled = true;
  try {
    const { key } = await askJson("POST", inDocument("/exports"), { settings }, { onWait });
    await update();
    cards.get(key)?.scrollIntoView({ block: "nearest" });
    if (isPhoto) await downloadWhenDone(key);
  } finally {
    follow();
  }
}

async function downloadWhenDone(key) {
  await follow();
  const made = listed.find((one) => one.key === key && one.state === "done");
  if (made) download(await (await ask("GET", fileOf(made))).blob(), made.name);
}

/** Keep the list up to date until nothing is running. */
const follow = latestOnly(async () => {
  try {
    await update();
    while (listed.some(isRunning)) {
      await pause(POLLING);
      await update();
    }
  } catch (error) {
    complain(error.message);
  }
});

const update = latestOnly(async () => {
  listed = await askJson("GET", inDocument("/exports"));
  $("export").disabled = listed.some(isRunning);
  for (const [key, card] of cards) {
    if (listed.some((one) => one.key === key)) continue;
    card.remove();
    cards.delete(key);
  }
  for (const one of listed) fill(cards.get(one.key) ?? addCard(one), one);
});

function addCard(made) {
  const card = fromTemplate("export-card");
  card.querySelector("b").textContent = made.name;
  card.querySelector(".holds").textContent = made.holds;
  card.querySelector("a").href = fileOf(made);
  card.querySelector("button").onclick = () => remove(made, card.dataset.state);
  cards.set(made.key, card);
  $("exports").prepend(card);
  return card;
}

function remove({ key, name }, state) {
  if (state === "done" && !confirm(`Delete ${name} from the studio?`)) return;
  attempt("", async () => {
    await ask("DELETE", inDocument(`/exports/${key}`));
    await update();
  });
}

function fill(card, { state, messages, progress }) {
  card.dataset.state = state;
  card.querySelector("button").textContent = { running: "Cancel", done: "Delete", failed: "Dismiss" }[state];
  card.querySelector(".messages").textContent = (state === "failed" ? ["Failed.", ...messages] : messages).join(" ");
  card.querySelector(".progress").textContent = describe(progress);
  if (progress?.frames) card.querySelector("progress").value = progress.share;
}

function describe(progress) {
  if (isPhoto || !progress?.frames) return "Preparing…";
  const { frames, total, left } = progress;
  const done = `${frames} of ${total} frames`;
  if (left === undefined) return done;
  return `${done}, ${left < 90 ? `${Math.ceil(left)} s` : `${Math.round(left / 60)} min`} left`;
}
