// The dialog with the command that does what the page does.

import { askJson, inDocument } from "./api.js";
import { $, make } from "./dom.js";
import { attempt } from "./tasks.js";
import { record, settings } from "./work.js";

export function setUpCommand() {
  $("show-command").onclick = () => attempt("", show);
  $("copy").onclick = () =>
    attempt("", async () => {
      await navigator.clipboard.writeText($("command").textContent);
      $("copy").textContent = "Copied";
    });
}

async function show(onWait) {
  const { command, shell, files } = await askJson("POST", inDocument("/command"), { settings }, { onWait });
  const needs = files.length ? " It needs the files below in that folder too." : "";
  const spare = record.found_plate && !settings.plate ? ` Move ${record.found_plate} out of it, or that is taken for the plate.` : "";
  $("command-place").textContent = `Run it in ${shell}, in the folder of ${record.name}.${needs}${spare}`;
  $("command").textContent = command;
  $("command-files").replaceChildren(...files.map(fileLink));
  $("copy").textContent = "Copy";
  $("command-dialog").showModal();
}

function fileLink({ key, name }) {
  const item = make("li");
  item.append(make("a", { href: inDocument(`/files/${key}`), download: name, textContent: name }));
  return item;
}
