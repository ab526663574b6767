// Keeping the window in step with the settings and the time.

import { $, make, pause } from "./dom.js";
import { Picture } from "./picture.js";
import { busy, latestOnly } from "./tasks.js";
import { Viewer } from "./viewer.js";
import { isPhoto, record, settings } from "./work.js";

const SETTLING = 0.15; // seconds without a move, after which a draft is done properly

export const viewer = new Viewer($("canvas"), record.width, record.height);
export const result = new Picture("result");
const original = new Picture("original");
const listeners = [];

/** In seconds; that of a frame once it is shown. */
export let time = (settings.start + (settings.end ?? record.seconds)) / 2;
export let nextTime = null;

/** Call `listener` with the facts of each frame that is shown. */
export function onShown(listener) {
  listeners.push(listener);
}

/** Note that a frame is on the screen. */
export function standAt(facts) {
  time = facts.time;
  nextTime = facts.next_time;
  for (const listener of listeners) listener(facts);
}

export function goTo(seconds) {
  time = Math.max(seconds, 0);
  return refresh();
}

export const refresh = latestOnly((isOutdated) =>
  busy(isPhoto ? "Cutting…" : "Matting…", async (setStatus) => {
    const onWait = (reason) => {
      if (isOutdated()) throw new Error(reason);
      setStatus(reason);
    };
    try {
      await show({ time, draft: true }, onWait);
      if (!result.facts.is_draft || isOutdated()) return;
      await pause(SETTLING);
      if (!isOutdated()) await show({ time }, onWait);
    } catch (error) {
      if (!isOutdated()) await showFailure(error);
    }
  }),
);

async function show(view, onWait) {
  const facts = await result.load(view, onWait);
  viewer.show({ result: result.canvas, pins: facts.pins });
  showWarnings(facts.warnings);
  if (time === view.time) standAt(facts);
  if (viewer.needsOriginal) await showOriginal(facts.time);
}

async function showOriginal(frameTime) {
  if (original.facts?.time !== frameTime) await original.load({ time: frameTime });
  viewer.show({ original: original.canvas });
}

/** An older result must not pass for this one, so the source is shown in its place. */
async function showFailure(error) {
  showWarnings([error.message]);
  viewer.show({ result: null, pins: [] });
  const asked = time;
  await original.load({ time }).then(
    (facts) => {
      viewer.show({ original: original.canvas });
      if (time === asked) standAt(facts);
    },
    () => {}, // for the reason that is shown already
  );
}

function showWarnings(warnings) {
  $("warnings").replaceChildren(...warnings.map((textContent) => make("li", { textContent })));
}
