// Opening files, and starting the list of documents or the editor. Each document is a page of its
// own, so nothing that is asked of one can arrive in another.

import { addressOf, documentKey, upload } from "./api.js";
import { $, onFile } from "./dom.js";
import { showHome } from "./home.js";
import { attempt, busy, complain, leaveFor } from "./tasks.js";

let editor = null;
let opening = new AbortController();

function open(file) {
  if (/\.json$/i.test(file.name)) {
    if (editor?.isPhoto) return editor.loadStrokes(file);
    return complain(`${file.name}: strokes belong to a photo; open the photo first, and then this file.`);
  }
  opening.abort(); // the last choice holds
  const { signal } = (opening = new AbortController());
  return attempt(`Opening ${file.name}…`, async () => {
    try {
      const { key } = await upload("api/documents", file, signal);
      await leaveFor(addressOf(key));
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  });
}

onFile("open", open);
$("problem").lastChild.onclick = () => complain("");
$("home-link").onclick = (event) => {
  if (event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  leaveFor("./");
};
addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.add("dropping");
});
addEventListener("dragleave", () => document.body.classList.remove("dropping"));
addEventListener("drop", (event) => {
  event.preventDefault();
  document.body.classList.remove("dropping");
  const [file] = event.dataTransfer.files;
  if (file) open(file);
});
// A page that the Back button brings out of the browser's memory would be out of date.
addEventListener("pageshow", (event) => event.persisted && location.reload());

busy("Opening…", async () => {
  try {
    if (documentKey) editor = await import("./editor.js");
  } catch (error) {
    complain(error.message);
  }
  if (!editor) await showHome();
}).catch((error) => complain(error.message));
