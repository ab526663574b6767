// Playing a few seconds of the result: its frames are shown as they are matted, and then in a loop.

import { $ } from "./dom.js";
import { Picture } from "./picture.js";
import { refresh, standAt, time, viewer } from "./preview.js";
import { attempt } from "./tasks.js";
import { record, settings } from "./work.js";

const SECONDS = 3;
const LONGEST_SIDE = 960; // pixels; all the frames are held in memory

let playing = null;

/** Says whether anything was playing. */
export function stopPlaying() {
  if (!playing) return false;
  playing = null;
  $("play").textContent = "Play";
  refresh();
  return true;
}

export async function togglePlaying() {
  if (stopPlaying()) return;
  const frames = (playing = []);
  $("play").textContent = "Stop";
  const isWhole = await attempt("Matting…", (setStatus) => gather(frames, setStatus));
  if (isWhole) await loop(frames);
  else if (playing === frames) stopPlaying();
}

async function gather(frames, setStatus) {
  const last = settings.end ?? record.seconds;
  const first = Math.max(settings.start, Math.min(time, last - SECONDS));
  const end = Math.min(last, first + SECONDS);
  const pictures = [new Picture("result"), ...(viewer.needsOriginal ? [new Picture("original")] : [])];
  const onWait = (reason) => {
    if (playing !== frames) throw new Error("");
    setStatus(reason);
  };
  await refresh(); // so that no earlier picture arrives among these
  for (let next = first; next !== null && next < end; next = pictures[0].facts.next_time) {
    for (const picture of pictures) await picture.load({ time: next, longest: LONGEST_SIDE }, onWait);
    const [result, original = null] = await Promise.all(pictures.map(({ canvas }) => createImageBitmap(canvas)));
    frames.push({ result, original, facts: pictures[0].facts });
    if (playing !== frames) return false;
    show(frames.at(-1));
    setStatus(`Matting ${(next - first).toFixed(1)} of ${(end - first).toFixed(1)} s…`);
  }
  return frames.length > 0;
}

function show({ result, original, facts }) {
  viewer.show({ result, original, pins: facts.pins });
  standAt(facts);
}

async function loop(frames) {
  const first = frames[0].facts.time;
  const length = (frames.at(-1).facts.next_time ?? record.seconds) - first;
  const began = performance.now();
  while (playing === frames) {
    const now = first + (((performance.now() - began) / 1000) % length);
    show(frames.findLast(({ facts }) => facts.time <= now));
    await new Promise(requestAnimationFrame);
  }
}
