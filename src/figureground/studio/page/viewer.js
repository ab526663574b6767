// The canvas: the result under zoom and pan, with the original, pins and paint on top.

import { make } from "./dom.js";

const KEEP = "#35d07f";
const REMOVE = "#ff5c6c";
const ACCENT = "#6d8dff";
const MARGIN = 16;
const GHOST_OPACITY = 0.4;
const MOST_SCALE = 64;
const CHECK_SIDE = 10;
const PIN_RADIUS = 11;

const colourOf = (label) => (label === "keep" || label === "brush" ? KEEP : REMOVE);

export class Viewer {
  scale = 1;
  #x = 0;
  #y = 0;
  #isFitted = true;
  #isDue = false;
  #checks = checkTile();
  #scene = {
    result: null,
    original: null,
    look: "result",
    split: 0.5,
    pins: [],
    showsPins: false,
    addsToCut: false, // so what is cut away shows faintly while the pointer is over it
    box: null,
    strokes: [],
    pointer: null, // {x, y, label, radii}
  };

  /** `width` and `height` are the document's, whatever the size of its pictures. */
  constructor(canvas, width, height) {
    Object.assign(this, { canvas, width, height });
    new ResizeObserver(() => (this.#isFitted ? this.fit() : this.show())).observe(canvas);
  }

  get needsOriginal() {
    return this.#scene.look !== "result" || this.#scene.addsToCut;
  }

  show(changes = {}) {
    Object.assign(this.#scene, changes);
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => {
      this.#isDue = false;
      this.#paint();
    });
  }

  fit() {
    const { clientWidth, clientHeight } = this.canvas;
    if (!clientWidth) return;
    this.scale = Math.min((clientWidth - 2 * MARGIN) / this.width, (clientHeight - 2 * MARGIN) / this.height);
    this.#x = (clientWidth - this.scale * this.width) / 2;
    this.#y = (clientHeight - this.scale * this.height) / 2;
    this.#isFitted = true;
    this.show();
  }

  zoom(factor, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2) {
    const least = 100 / Math.max(this.width, this.height);
    const change = Math.min(Math.max(this.scale * factor, least), MOST_SCALE) / this.scale;
    this.scale *= change;
    this.pan((this.#x - x) * (change - 1), (this.#y - y) * (change - 1));
  }

  pan(across, down) {
    this.#x += across;
    this.#y += down;
    this.#isFitted = false;
    this.show();
  }

  /** Where a pointer event is, in the document's pixels. */
  place({ clientX, clientY }) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return [(clientX - left - this.#x) / this.scale, (clientY - top - this.#y) / this.scale];
  }

  #paint() {
    const density = devicePixelRatio;
    this.canvas.width = this.canvas.clientWidth * density;
    this.canvas.height = this.canvas.clientHeight * density;
    const pen = this.canvas.getContext("2d");
    pen.scale(density, density);
    pen.translate(this.#x, this.#y);
    pen.scale(this.scale, this.scale);
    pen.imageSmoothingEnabled = this.scale < 4;
    pen.lineCap = pen.lineJoin = "round";
    this.#paintPictures(pen);
    if (this.#scene.pointer) this.#paintStrokes(pen);
    pen.lineWidth = 1.5 / this.scale;
    if (this.#scene.showsPins) this.#paintPins(pen);
    this.#paintOutlines(pen);
  }

  #paintPictures(pen) {
    const { result, original, look, split, addsToCut, pointer } = this.#scene;
    this.#paintOnChecks(pen, result ?? original, 1);
    if (!result || !original) return;
    if (look === "compare") {
      this.#paintOnChecks(pen, original, split);
      pen.fillStyle = ACCENT;
      pen.fillRect(split * this.width - 1 / this.scale, 0, 2 / this.scale, this.height);
    } else if (look === "overlay" || (addsToCut && pointer)) {
      pen.globalAlpha = GHOST_OPACITY;
      pen.drawImage(original, 0, 0, this.width, this.height);
      pen.globalAlpha = 1;
    }
  }

  /** The left `share` of a picture. */
  #paintOnChecks(pen, picture, share) {
    const checks = pen.createPattern(this.#checks, "repeat");
    checks.setTransform(new DOMMatrix().scale(1 / this.scale));
    pen.fillStyle = checks;
    pen.fillRect(0, 0, share * this.width, this.height);
    if (picture && share) pen.drawImage(picture, 0, 0, share * picture.width, picture.height, 0, 0, share * this.width, this.height);
  }

  #paintStrokes(pen) {
    pen.globalAlpha = 0.45;
    for (const { label, radius, points } of this.#scene.strokes) {
      Object.assign(pen, { strokeStyle: colourOf(label), lineWidth: 2 * radius });
      pen.beginPath();
      // A point names a pixel, whose middle is half a pixel on. A line of no length is not drawn.
      pen.moveTo(points[0][0] + 0.49, points[0][1] + 0.5);
      for (const [x, y] of points) pen.lineTo(x + 0.5, y + 0.5);
      pen.stroke();
    }
    pen.globalAlpha = 1;
  }

  #paintPins(pen) {
    for (const [x, y, isKept] of this.#scene.pins) {
      pen.save();
      pen.translate(x, y);
      pen.scale(1 / this.scale, 1 / this.scale);
      Object.assign(pen, { fillStyle: isKept ? KEEP : REMOVE, strokeStyle: "#14161c", lineWidth: 2 });
      pen.beginPath();
      pen.arc(0, 0, PIN_RADIUS, 0, 2 * Math.PI);
      pen.fill();
      pen.stroke(new Path2D(isKept ? "M-5 0l4 4l6 -8" : "M-4 -4l8 8M4 -4l-8 8"));
      pen.restore();
    }
  }

  #paintOutlines(pen) {
    const { pointer, box } = this.#scene;
    for (const radius of pointer?.radii ?? []) {
      pen.strokeStyle = colourOf(pointer.label);
      pen.beginPath();
      pen.arc(pointer.x, pointer.y, radius, 0, 2 * Math.PI);
      pen.stroke();
    }
    if (!box) return;
    pen.strokeStyle = ACCENT;
    pen.setLineDash([6 / this.scale, 5 / this.scale]);
    pen.strokeRect(...box);
  }
}

function checkTile() {
  const tile = make("canvas", { width: 2 * CHECK_SIDE, height: 2 * CHECK_SIDE });
  const pen = tile.getContext("2d");
  pen.fillStyle = "#f2f3f6";
  pen.fillRect(0, 0, tile.width, tile.height);
  pen.fillStyle = "#bfc3cc";
  for (const corner of [0, CHECK_SIDE]) pen.fillRect(corner, corner, CHECK_SIDE, CHECK_SIDE);
  return tile;
}
