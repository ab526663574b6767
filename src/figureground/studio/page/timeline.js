// A clip's timeline: going to a frame, trimming, and the Play button.

import { $, onKey } from "./dom.js";
import { stopPlaying, togglePlaying } from "./playback.js";
import { goTo, nextTime, onShown, time } from "./preview.js";
import { change, record, settings, watch } from "./work.js";

const INSTANT = 0.0008; // seconds; two frames are farther apart
const clock = (seconds) => `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(2).padStart(5, "0")}`;

export function setUpTimeline() {
  $("time").max = record.seconds;
  $("time").oninput = () => moveTo($("time").valueAsNumber);
  $("previous").onclick = () => moveTo(time - INSTANT);
  $("next").onclick = () => nextTime !== null && moveTo(nextTime);
  $("play").onclick = togglePlaying;
  $("trim-start").onclick = () => change({ start: time, end: settings.end > time ? settings.end : null });
  $("trim-end").onclick = () => change({ start: settings.start <= time ? settings.start : 0, end: nextTime });
  $("untrim").onclick = () => change({ start: 0, end: null });
  onKey(stepByArrow);
  onShown(() => {
    showTime(time);
    allowTrimming(true);
  });
  watch(showTrim);
  watch(stopPlaying);
  showTime(time);
  allowTrimming(false);
}

function moveTo(seconds) {
  allowTrimming(false);
  goTo(seconds);
  stopPlaying();
  showTime(time);
}

/** A trim lies between frames, whose times are known only once one is shown. */
function allowTrimming(isAllowed) {
  $("trim-start").disabled = $("trim-end").disabled = !isAllowed;
}

function stepByArrow(event) {
  const button = { ArrowLeft: "previous", ArrowRight: "next" }[event.key];
  if (!button || event.target.matches("[type=range]:not(#time)")) return;
  event.preventDefault();
  $(button).click();
}

function showTime(seconds) {
  $("time").value = seconds;
  $("time-text").textContent = clock(seconds);
}

function showTrim() {
  const { start } = settings;
  const end = settings.end ?? record.seconds;
  $("time").style.setProperty("--start", `${(100 * start) / record.seconds}%`);
  $("time").style.setProperty("--end", `${(100 * end) / record.seconds}%`);
  $("trim-text").textContent = `${clock(start)} to ${clock(end)}`;
  $("untrim").disabled = !start && settings.end === null;
}
