// What the pointer does on the canvas, and the buttons and keys that go with it.

import { askJson, inDocument } from "./api.js";
import { $, all, choose, chosen, onChoice, onKey } from "./dom.js";
import { stopPlaying } from "./playback.js";
import { onShown, refresh, time, viewer } from "./preview.js";
import { attempt } from "./tasks.js";
import { canRedo, canUndo, change, changeDrawing, isPhoto, record, redo, settings, undo, watch } from "./work.js";

const REACH = 3; // radii, as in cutout/corrections.py
const WIDEST_RADIUS = 1500; // likewise
const SLIP = 4; // screen pixels; a shorter drag is a click
const ZOOM_STEP = 1.5;

const PHOTO_TOOLS = {
  people: { hint: "Click a person to drop them, or to keep them again." },
  box: { hint: "Drag a box around something to keep.", adds: true },
  keep: { hint: "Paint what is missing. It fills up to the edges inside the outer ring.", rings: [1, REACH], adds: true },
  remove: { hint: "Paint what should go. It clears up to the edges inside the outer ring.", rings: [1, REACH] },
  brush: { hint: "Paint to keep exactly what you cover.", rings: [1], adds: true },
  eraser: { hint: "Paint to remove exactly what you cover.", rings: [1] },
};
const CLIP_TOOLS = {
  people: { hint: "Click the people to keep; click again to let one go. With nobody chosen, everyone is kept." },
  keep: { hint: "Paint a part of the scene to keep in every frame. It follows the camera.", rings: [1], adds: true },
  drop: { hint: "Paint a part of the scene to drop from every frame. It follows the camera.", rings: [1] },
};
const TOOLS = { ...(isPhoto ? PHOTO_TOOLS : CLIP_TOOLS), pan: { hint: "Drag to move the picture, and scroll to zoom." } };

const canvas = $("canvas");
let drag = null;
let isSpaceHeld = false;
let clicks = Promise.resolve();

const tool = () => (isSpaceHeld ? "pan" : chosen("tool"));
const radius = () => Math.min(Math.max(0.5, Math.round((2 * $("size").value) / viewer.scale) / 2), WIDEST_RADIUS);

export function setUpTools() {
  canvas.onpointerdown = press;
  canvas.onpointermove = move;
  canvas.onpointerup = release;
  canvas.onpointercancel = endDrag;
  canvas.onpointerleave = () => viewer.show({ pointer: null });
  canvas.addEventListener("wheel", scroll, { passive: false });
  onChoice("tool", showTool);
  onChoice("look", showLook);
  $("split").oninput = () => viewer.show({ split: $("split").valueAsNumber });
  $("fit").onclick = () => viewer.fit();
  $("zoom-in").onclick = () => viewer.zoom(ZOOM_STEP);
  $("zoom-out").onclick = () => viewer.zoom(1 / ZOOM_STEP);
  $("undo").onclick = undo;
  $("redo").onclick = redo;
  $("clear").onclick = clear;
  $("everyone").onclick = () => (isPhoto ? changeDrawing({ people: "all" }) : change({ subjects: [] }));
  setUpKeys();
  watch(showButtons);
  onShown(showMarks);
  if (isPhoto) startWithBoxIfNobody();
  showTool();
  showLook();
}

function startWithBoxIfNobody() {
  let isFirst = true;
  onShown(({ pins }) => {
    if (isFirst && !pins.length && tool() === "people") choose("tool", "box");
    isFirst = false;
  });
}

function setUpKeys() {
  onKey((event) => {
    all("[data-key]").find(({ dataset }) => dataset.key === event.key.toLowerCase())?.click();
    if (event.key !== " " || !canvas.matches(":hover")) return;
    event.preventDefault();
    document.activeElement.blur();
    holdSpace(true);
  });
  addEventListener("keyup", (event) => event.key === " " && holdSpace(false));
  addEventListener("blur", () => holdSpace(false));
  addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    if (!(event.ctrlKey || event.metaKey) || (key !== "z" && key !== "y")) return;
    event.preventDefault();
    (event.shiftKey || key === "y" ? redo : undo)();
  });
}

function holdSpace(isHeld) {
  isSpaceHeld = isHeld;
  canvas.dataset.tool = tool();
}

function showTool() {
  const name = chosen("tool");
  canvas.dataset.tool = name;
  $("hint").textContent = TOOLS[name].hint;
  $("size").disabled = !TOOLS[name].rings;
  showAndFetch({ showsPins: name === "people", addsToCut: Boolean(TOOLS[name].adds) });
  showMarks();
}

function showLook() {
  $("split-row").hidden = chosen("look") !== "compare";
  showAndFetch({ look: chosen("look") });
}

function showAndFetch(changes) {
  const hadOriginal = viewer.needsOriginal;
  viewer.show(changes);
  if (hadOriginal || !viewer.needsOriginal) return;
  stopPlaying();
  refresh();
}

function showButtons() {
  const { drawing, regions, subjects } = settings;
  $("undo").disabled = !canUndo();
  $("redo").disabled = !canRedo();
  $("clear").disabled = !(drawing.box || drawing.strokes.length || drawing.corrections.length || regions.length);
  $("everyone").hidden = drawing.people === "all" && !subjects.length;
}

/** The box, and the paint of this frame, each while its tool is in hand. */
function showMarks() {
  if (drag) return;
  const painted = TOOLS[tool()].rings ? settings.regions.filter((stroke) => stroke.time === time) : [];
  viewer.show({ box: tool() === "box" ? settings.drawing.box : null, strokes: painted });
}

function clear() {
  if (!isPhoto) return change({ regions: [] });
  changeDrawing({ box: null, strokes: [], corrections: [], people: settings.drawing.people ?? "all" });
}

function scroll(event) {
  event.preventDefault();
  viewer.zoom(Math.exp(-event.deltaY / (event.deltaMode ? 20 : 500)), event.offsetX, event.offsetY);
}

function press(event) {
  if (event.button > 1 || drag) return;
  stopPlaying();
  canvas.setPointerCapture(event.pointerId);
  const label = event.button === 1 ? "pan" : tool();
  drag = { label, radius: radius(), places: [], first: event, last: event };
  move(event);
}

function move(event) {
  const [x, y] = viewer.place(event);
  const radii = TOOLS[tool()].rings?.map((ring) => ring * radius());
  viewer.show({ pointer: { x, y, radii, label: tool() } });
  if (drag?.first.pointerId !== event.pointerId) return;
  drag.places.push([x, y]);
  if (drag.label === "box") viewer.show({ box: draggedBox() });
  else if (TOOLS[drag.label].rings) viewer.show({ strokes: [draggedStroke()] });
  else if (drag.label === "pan") viewer.pan(event.clientX - drag.last.clientX, event.clientY - drag.last.clientY);
  drag.last = event;
}

function release(event) {
  if (drag?.first.pointerId !== event.pointerId) return;
  if (TOOLS[drag.label].rings) {
    addStroke(draggedStroke());
    drag = null; // the stroke stays on the screen until its result comes
    return;
  }
  if (drag.label === "people") togglePerson(drag.places[0].map(Math.floor));
  const box = draggedBox();
  if (drag.label === "box" && Math.min(box[2], box[3]) * viewer.scale >= SLIP) changeDrawing({ box });
  endDrag();
}

function endDrag() {
  drag = null;
  showMarks();
}

function draggedBox() {
  const within = (value, most) => Math.min(Math.max(Math.round(value), 0), most);
  const corners = [drag.places[0], drag.places.at(-1)];
  const [[x0, y0], [x1, y1]] = corners.map(([x, y]) => [within(x, record.width), within(y, record.height)]);
  return [Math.min(x0, x1), Math.min(y0, y1), Math.abs(x1 - x0), Math.abs(y1 - y0)];
}

function draggedStroke() {
  const pixels = drag.places.map((place) => place.map(Math.floor));
  const points = pixels.filter((point, index) => String(point) !== String(pixels[index - 1]));
  return { label: drag.label, radius: drag.radius, points };
}

function addStroke(stroke) {
  if (isPhoto) changeDrawing({ corrections: [...settings.drawing.corrections, stroke] });
  else change({ regions: [...settings.regions, { ...stroke, time }] });
}

/** Each click builds on the answer to the one before. */
function togglePerson([x, y]) {
  const place = { x, y, time };
  const before = clicks;
  clicks = attempt("Finding the person…", async (onWait) => {
    await before;
    const { drawing, subjects } = await askJson("POST", inDocument("/person"), { settings, place }, { onWait });
    if (isPhoto) changeDrawing({ people: drawing.people });
    else change({ subjects });
  });
}
