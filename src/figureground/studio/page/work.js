// The open document's settings: changing them, undoing that, and keeping them on the server.

import { askJson, inDocument } from "./api.js";
import { busy, complain, finishBeforeLeaving, latestOnly } from "./tasks.js";

const CONFLICT = 409;

export const record = await askJson("GET", inDocument());
export const isPhoto = record.kind === "photo";

const listeners = [];
let revision = record.revision;
let saved = record.settings;
let past = strokeByStroke(saved);
let future = [];
let lastGesture = null;

export let settings = saved;
export const canUndo = () => past.length > 0;
export const canRedo = () => future.length > 0;

/** Call `listener` now, and after each change. */
export function watch(listener) {
  listeners.push(listener);
  listener();
}

/** Changes that follow each other under one `gesture`, as from a slider, are undone together. */
export function change(changes, gesture = null) {
  if (!gesture || gesture !== lastGesture) past.push(settings);
  future = [];
  become({ ...settings, ...changes }, gesture);
}

export function changeDrawing(changes) {
  change({ drawing: { ...settings.drawing, ...changes } });
}

export const undo = () => step(past, future);
export const redo = () => step(future, past);

function step(from, to) {
  if (!from.length) return;
  to.push(settings);
  become(from.pop());
}

function become(next, gesture = null) {
  settings = next;
  lastGesture = gesture;
  complain("");
  finishBeforeLeaving(save());
  for (const listener of listeners) listener();
}

/** Earlier settings, so that strokes can be undone after a reload too. */
function strokeByStroke(stored) {
  const { drawing, regions } = stored;
  if (!isPhoto) return regions.map((_, count) => ({ ...stored, regions: regions.slice(0, count) }));
  const { corrections } = drawing;
  return corrections.map((_, count) => ({ ...stored, drawing: { ...drawing, corrections: corrections.slice(0, count) } }));
}

const save = latestOnly(() =>
  busy("", async () => {
    const sent = settings;
    if (sent === saved) return;
    try {
      ({ revision } = await askJson("PUT", inDocument("/settings"), { settings: sent, revision }));
      saved = sent;
    } catch (error) {
      if (error.status !== CONFLICT) return complain(`Your last change is not saved. ${error.message}`);
      adopt(await askJson("GET", inDocument()));
      complain("This document was changed in another tab, and that is what you see. “Undo” brings back this tab's version.");
    }
  }),
);

function adopt(newer) {
  revision = newer.revision;
  saved = newer.settings;
  past.push(settings);
  become(saved);
}

addEventListener("focus", async () => {
  const newer = await askJson("GET", inDocument()).catch(() => null);
  if (newer?.revision > revision && settings === saved) adopt(newer);
});
addEventListener("beforeunload", (event) => settings !== saved && event.preventDefault());
