// The editor of one photo or clip: its parts, and the files of strokes.

import { inDocument, upload } from "./api.js";
import { setUpCommand } from "./command.js";
import { setUpControls } from "./controls.js";
import { $, all, download } from "./dom.js";
import { setUpExports } from "./exports.js";
import { refresh } from "./preview.js";
import { attempt } from "./tasks.js";
import { setUpTimeline } from "./timeline.js";
import { setUpTools } from "./tools.js";
import { change, isPhoto, record, settings, watch } from "./work.js";

export { isPhoto };

export function loadStrokes(file) {
  return attempt("Opening…", async () => change({ drawing: await upload(inDocument("/strokes"), file) }));
}

function saveStrokes() {
  const stem = record.name.replace(/\.[^.]*$/, "");
  download(new Blob([JSON.stringify(settings.drawing)], { type: "application/json" }), `${stem}.strokes.json`);
}

$("save-strokes").onclick = saveStrokes;
$("title").textContent = record.name;
document.title = `${record.name} · figureground studio`;
if (!isPhoto) setUpTimeline();
for (const element of all(`[data-for]:not([data-for=${record.kind}])`)) element.remove();
$("editor").hidden = false;
setUpControls();
setUpTools();
setUpCommand();
setUpExports();
watch(refresh);
