// The clip view: previews of the matte, and the export.

import { $, ask, attempt, chosen, complain, latestOnly, onChoice, onFile, stem, upload } from "./common.js";

const files = { clip: null, plate: null, background: null };

function choices() {
  const behind = { blur: "blur", colour: $("colour").value, file: files.background?.key }[chosen("behind")];
  return { clip: files.clip?.key, plate: files.plate?.key, only_people: $("only-people").checked, background: behind };
}

const preview = latestOnly(() =>
  attempt("Matting…", async () => {
    const reply = await ask("GET", "preview", { ...choices(), time: $("frame").value / files.clip.rate });
    const last = $("preview").src;
    Object.assign($("preview"), { src: URL.createObjectURL(await reply.blob()), hidden: false });
    URL.revokeObjectURL(last);
  }),
);

function show() {
  for (const [role, file] of Object.entries(files)) $(`${role}-name`).textContent = file?.name ?? "";
  $("no-plate").hidden = !files.plate;
  $("colour").hidden = chosen("behind") !== "colour";
  $("background-button").hidden = $("background-name").hidden = chosen("behind") !== "file";
  const mp4 = $("format").querySelector("[value=mp4]");
  const wasTransparent = mp4.disabled;
  mp4.disabled = !choices().background;
  if (mp4.disabled && mp4.selected) $("format").value = "webm";
  if (wasTransparent && !mp4.disabled && $("format").value === "webm") mp4.selected = true;
  $("export").disabled = $("timeline").hidden = !files.clip;
  $("clip-empty").hidden = Boolean(files.clip);
  if (!files.clip) return;
  const frame = Number($("frame").value);
  $("time").textContent = `frame ${frame + 1} · ${(frame / files.clip.rate).toFixed(2)} s`;
  preview();
}

async function open(role, source) {
  const worked = await attempt("Opening…", async () => {
    files[role] = source instanceof File ? await upload(role, source) : source;
    if (role !== "clip") return;
    const last = Math.max(0, Math.round(files.clip.seconds * files.clip.rate) - 1);
    Object.assign($("frame"), { max: last, value: Math.floor(last / 2) });
    $("preview").hidden = true;
  });
  if (worked) show();
}

export const openClip = (source) => open("clip", source);

/** Show an export's progress until it ends; one may be running when the page loads. */
export async function watchExport(job) {
  while (job.state === "running") {
    $("clip-settings").disabled = $("exported").hidden = true;
    $("exporting").hidden = false;
    $("progress").value = job.share;
    $("progress-text").textContent = job.frames ? `${job.frames} frames` : "Preparing…";
    await new Promise((resolve) => setTimeout(resolve, 200));
    job = await ask("GET", "export").then((reply) => reply.json(), (error) => ({ message: error.message }));
  }
  $("clip-settings").disabled = false;
  $("exporting").hidden = true;
  $("exported").hidden = job.state !== "done";
  if (job.state === "done") $("exported").download = `${stem(files.clip?.name ?? "clip")}-matte${job.suffix}`;
  if (job.message) complain(job.message);
}

for (const role of Object.keys(files)) onFile(`${role}-file`, (file) => open(role, file));
onChoice("behind", show);
for (const id of ["frame", "colour", "only-people"]) $(id).addEventListener("input", show);
$("no-plate").onclick = () => {
  files.plate = null;
  show();
};
$("cancel").onclick = () => attempt("Cancelling…", () => ask("DELETE", "export"));
$("export").onclick = () =>
  attempt("Exporting…", async () => {
    await watchExport(await (await ask("POST", "export", { ...choices(), format: $("format").value })).json());
  });
