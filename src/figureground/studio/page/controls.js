// The controls that show and change a setting each.

import { inDocument, upload } from "./api.js";
import { $, all, onFile } from "./dom.js";
import { attempt } from "./tasks.js";
import { change, isPhoto, settings, watch } from "./work.js";

const FORMATS = isPhoto ? { transparent: "png", opaque: "jpg" } : { transparent: "webm", opaque: "mp4" };

export function setUpControls() {
  for (const control of all("[data-setting]")) bind(control);
  setUpBackground();
  if (!isPhoto) setUpPlate();
}

function bind(control) {
  const name = control.dataset.setting;
  const property = { checkbox: "checked", range: "valueAsNumber" }[control.type] ?? "value";
  const readout = control.parentElement.querySelector(":scope > output");
  let gesture = Symbol();
  control.addEventListener("input", () => change({ [name]: control[property] }, gesture));
  control.addEventListener("change", () => (gesture = Symbol()));
  watch(() => {
    control[property] = settings[name];
    if (readout) readout.textContent = `${settings[name]} px`;
  });
}

function setUpBackground() {
  const choices = all("[name=background]");
  for (const choice of choices) {
    choice.onclick = (event) => {
      if (choice.value !== "file" || settings.backdrop) return change(behind(choice.value));
      event.preventDefault();
      $("backdrop-file").click();
    };
  }
  onAttachment("backdrop-file", (backdrop) => change({ backdrop, ...behind("file") }));
  watch(() => {
    for (const choice of choices) choice.checked = choice.value === settings.background;
    $("colour").hidden = settings.background !== "colour";
    $("backdrop-row").hidden = settings.background !== "file";
    $("backdrop-name").textContent = settings.backdrop?.name ?? "";
    $("format").querySelector("[data-opaque]").disabled = settings.background === "none";
  });
}

/** The settings for a background, with a format that suits it. */
function behind(background) {
  let { format } = settings;
  if (background === "none" && format === FORMATS.opaque) format = FORMATS.transparent;
  // More programs play MP4 than WebM, which is there for its transparency.
  if (background !== "none" && settings.background === "none" && format === "webm") format = "mp4";
  return { background, format };
}

function setUpPlate() {
  onAttachment("plate-file", (plate) => change({ plate }));
  $("no-plate").onclick = () => change({ plate: null });
  watch(() => {
    $("plate-name").textContent = settings.plate?.name ?? "Optional: a photo of the empty scene.";
    $("no-plate").hidden = !settings.plate;
  });
}

function onAttachment(id, listener) {
  let latest = null;
  onFile(id, (file) => {
    latest = file;
    attempt(`Opening ${file.name}…`, async () => {
      const attachment = await upload(inDocument("/files"), file);
      if (file === latest) listener(attachment);
    });
  });
}
