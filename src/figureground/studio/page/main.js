// The two views, dropped files, and the files that are open already.

import { openClip, watchExport } from "./clip.js";
import { $, ask, complain } from "./common.js";
import { openPhoto } from "./photo.js";

const OPENERS = { photo: openPhoto, clip: openClip };

function turnTo(view) {
  for (const name of Object.keys(OPENERS)) {
    $(`${name}-view`).hidden = name !== view;
    $(`${name}-tab`).ariaSelected = String(name === view);
  }
}

function open(view, source) {
  turnTo(view);
  return OPENERS[view](source);
}

for (const view of Object.keys(OPENERS)) $(`${view}-tab`).onclick = () => turnTo(view);
$("problem").lastChild.onclick = () => complain("");

addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.add("dropping");
});
addEventListener("dragleave", () => document.body.classList.remove("dropping"));
addEventListener("drop", (event) => {
  event.preventDefault();
  document.body.classList.remove("dropping");
  const [file] = event.dataTransfer.files;
  if (file) open(file.type.startsWith("image/") || /\.hei[cf]$/i.test(file.name) ? "photo" : "clip", file);
});

const current = await (await ask("GET", "opened")).json();
for (const opened of current) await open(opened.role, opened);
watchExport(await (await ask("GET", "export")).json());
