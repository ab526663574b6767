// The photo view: tools, undo, and asking the server for each cut.

import { $, ask, attempt, choose, chosen, latestOnly, onChoice, onFile, save, stem, upload } from "./common.js";
import { Viewer } from "./viewer.js";

const BLANK = { box: null, strokes: [] };
const TOOL_KEYS = { b: "box", h: "pan", k: "keep", r: "remove" };

const canvas = $("canvas");
const viewer = new Viewer(canvas);
let photo = null;
let history = [BLANK];
let present = 0;
let drag = null;
let spaceHeld = false;

const drawing = () => history[present];
const isBlank = () => !drawing().box && !drawing().strokes.length;
const asJson = () => JSON.stringify({ version: 1, size: [viewer.photo.width, viewer.photo.height], ...drawing() });
const radius = () => Math.max(0.5, Math.round((2 * $("brush").value) / viewer.scale) / 2);

export function openPhoto(source) {
  return attempt("Opening…", async () => {
    const opened = source instanceof File ? await upload("photo", source) : source;
    viewer.photo = await createImageBitmap(await (await ask("GET", "photo", { photo: opened.key })).blob());
    [photo, history, present, viewer.mask] = [opened, [BLANK], 0, null];
    $("photo-name").textContent = `${photo.name} · ${viewer.photo.width} × ${viewer.photo.height}`;
    $("photo-tools").disabled = $("photo-hint").hidden = false;
    $("photo-empty").hidden = true;
    choose("tool", "box");
    viewer.fit();
    show();
  });
}

function show() {
  viewer.drawing = drawing();
  viewer.redraw();
  $("undo").disabled = present === 0;
  $("redo").disabled = present === history.length - 1;
  $("clear").disabled = $("download").disabled = $("save-strokes").disabled = isBlank();
  $("photo-hint").textContent = isBlank()
    ? "Drag a box around the object."
    : "Paint Keep and Remove strokes to correct the cut. Scroll to zoom; hold Space to pan.";
}

const cut = latestOnly(() =>
  attempt("Cutting…", async () => {
    const asked = photo;
    const reply = isBlank() ? null : await ask("POST", "mask", { photo: photo.key }, asJson());
    const mask = reply && (await createImageBitmap(await reply.blob()));
    if (asked === photo) viewer.mask = mask;
    viewer.redraw();
  }),
);

function goTo(step) {
  if (!history[step]) return;
  present = step;
  show();
  cut();
}

function commit(next) {
  history = [...history.slice(0, present + 1), next];
  goTo(present + 1);
}

canvas.addEventListener("pointerdown", (event) => {
  if (!photo || event.button > 1) return;
  canvas.setPointerCapture(event.pointerId);
  const tool = spaceHeld || event.button === 1 ? "pan" : chosen("tool");
  drag = { tool, points: [viewer.place(event)], radius: radius(), x: event.clientX, y: event.clientY };
  move(event);
});

function move(event) {
  if (!photo) return;
  const [x, y] = viewer.place(event);
  const label = chosen("tool");
  viewer.brush = label === "keep" || label === "remove" ? { x, y, label, radius: radius() } : null;
  if (drag?.tool === "pan") {
    viewer.pan(event.clientX - drag.x, event.clientY - drag.y);
    Object.assign(drag, { x: event.clientX, y: event.clientY });
  } else if (drag) {
    drag.points.push([x, y]);
    viewer.drawing = dragged({ wet: true });
  }
  viewer.redraw();
}

function dragged(extra = {}) {
  if (drag.tool === "box") {
    const { width, height } = viewer.photo;
    const within = (value, most) => Math.min(Math.max(Math.round(value), 0), most);
    const [[x0, y0], [x1, y1]] = [drag.points[0], drag.points.at(-1)].map(([x, y]) => [within(x, width), within(y, height)]);
    return { ...drawing(), box: [Math.min(x0, x1), Math.min(y0, y1), Math.abs(x1 - x0), Math.abs(y1 - y0)] };
  }
  const pixels = drag.points.map((point) => point.map(Math.floor));
  const points = pixels.filter((point, index) => String(point) !== String(pixels[index - 1]));
  return { ...drawing(), strokes: [...drawing().strokes, { label: drag.tool, radius: drag.radius, points, ...extra }] };
}

canvas.addEventListener("pointermove", move);
canvas.addEventListener("pointerup", () => {
  const next = drag && drag.tool !== "pan" ? dragged() : null;
  const isBox = drag?.tool === "box";
  drag = null;
  // A click with the box tool is a slip, not a box.
  if (!next || (isBox && Math.min(next.box[2], next.box[3]) * viewer.scale < 4)) return photo && show();
  commit(next);
  if (isBox) choose("tool", "keep");
});
canvas.addEventListener("pointercancel", () => {
  drag = null;
  if (photo) show();
});
canvas.addEventListener("pointerleave", () => {
  viewer.brush = null;
  viewer.redraw();
});
canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  if (photo) viewer.zoom(Math.exp(-event.deltaY / (event.deltaMode ? 20 : 500)), event.offsetX, event.offsetY);
}, { passive: false });

function showCursor() {
  canvas.classList.toggle("panning", spaceHeld || chosen("tool") === "pan");
}

addEventListener("keydown", (event) => {
  if (!photo || $("photo-view").hidden || event.target.matches("select")) return;
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey) {
    if (key === "z" || key === "y") goTo(present + (event.shiftKey || key === "y" ? 1 : -1));
  } else if (key === " " && canvas.matches(":hover")) {
    event.preventDefault();
    document.activeElement.blur();
    spaceHeld = true;
    showCursor();
  } else if (TOOL_KEYS[key]) choose("tool", TOOL_KEYS[key]);
});
addEventListener("keyup", (event) => {
  if (event.key === " ") spaceHeld = false;
  showCursor();
});

onFile("photo-file", openPhoto);
onChoice("tool", showCursor);
onChoice("look", () => {
  viewer.look = chosen("look");
  viewer.redraw();
});
$("undo").onclick = () => goTo(present - 1);
$("redo").onclick = () => goTo(present + 1);
$("clear").onclick = () => {
  commit(BLANK);
  choose("tool", "box");
};
$("fit").onclick = () => viewer.fit();
$("zoom-in").onclick = () => viewer.zoom(1.5);
$("zoom-out").onclick = () => viewer.zoom(1 / 1.5);
$("save-strokes").onclick = () => save(new Blob([asJson()], { type: "application/json" }), `${stem(photo.name)}.strokes.json`);
$("download").onclick = () =>
  attempt("Saving…", async () => {
    const choices = { photo: photo.key, kind: $("kind").value, soft: $("soft").checked };
    save(await (await ask("POST", "result", choices, asJson())).blob(), `${stem(photo.name)}-${choices.kind}.png`);
  });
