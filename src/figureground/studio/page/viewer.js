// The canvas: a photo under zoom and pan, with its cut and the drawing on top.

const COLOURS = { keep: "#35d07f", remove: "#ff5c6c" };
const OUTLINE = [[-1, 0], [1, 0], [0, -1], [0, 1]];

export class Viewer {
  photo = null;
  mask = null;
  look = "overlay";
  drawing = { box: null, strokes: [] };
  brush = null; // {x, y, radius, label} under the pointer
  scale = 1;
  #x = 0;
  #y = 0;
  #fitted = true;
  #due = false;
  #layer = document.createElement("canvas");

  constructor(canvas) {
    this.canvas = canvas;
    new ResizeObserver(() => (this.#fitted ? this.fit() : this.redraw())).observe(canvas);
  }

  fit() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (!this.photo || !width) return;
    this.scale = Math.min((width - 48) / this.photo.width, (height - 96) / this.photo.height);
    this.#x = (width - this.scale * this.photo.width) / 2;
    this.#y = (height - 24 - this.scale * this.photo.height) / 2;
    this.#fitted = true;
    this.redraw();
  }

  zoom(factor, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2) {
    const least = 100 / Math.max(this.photo.width, this.photo.height);
    const change = Math.min(Math.max(this.scale * factor, least), 64) / this.scale;
    this.scale *= change;
    this.pan((this.#x - x) * (change - 1), (this.#y - y) * (change - 1));
  }

  pan(across, down) {
    this.#x += across;
    this.#y += down;
    this.#fitted = false;
    this.redraw();
  }

  /** Where a pointer event is, in the photo's pixels. */
  place(event) {
    return [(event.offsetX - this.#x) / this.scale, (event.offsetY - this.#y) / this.scale];
  }

  redraw() {
    if (this.#due) return;
    this.#due = true;
    requestAnimationFrame(() => {
      this.#due = false;
      if (this.photo && this.canvas.clientWidth) this.#paint();
    });
  }

  #pen(canvas) {
    const density = devicePixelRatio;
    canvas.width = this.canvas.clientWidth * density;
    canvas.height = this.canvas.clientHeight * density;
    const pen = canvas.getContext("2d");
    pen.setTransform(density * this.scale, 0, 0, density * this.scale, density * this.#x, density * this.#y);
    pen.imageSmoothingEnabled = this.scale < 4;
    pen.lineCap = pen.lineJoin = "round";
    return pen;
  }

  #paint() {
    const pen = this.#pen(this.canvas);
    const isCutOut = this.mask && this.look === "cutout";
    if (isCutOut) this.#paintChecks(pen);
    else pen.drawImage(this.photo, 0, 0);
    if (this.mask && !isCutOut) {
      pen.fillStyle = "#0b0c10b0";
      pen.fillRect(0, 0, this.photo.width, this.photo.height);
      for (const [x, y] of OUTLINE) pen.drawImage(this.mask, (1.5 * x) / this.scale, (1.5 * y) / this.scale);
    }
    if (this.mask) {
      const layer = this.#pen(this.#layer);
      layer.drawImage(this.mask, 0, 0);
      layer.globalCompositeOperation = "source-in";
      layer.drawImage(this.photo, 0, 0);
      pen.save();
      pen.resetTransform();
      pen.drawImage(this.#layer, 0, 0);
      pen.restore();
    }
    this.#paintDrawing(pen, isCutOut);
  }

  #paintChecks(pen) {
    const tile = new OffscreenCanvas(20, 20).getContext("2d");
    tile.fillStyle = "#f2f3f6";
    tile.fillRect(0, 0, 20, 20);
    tile.fillStyle = "#bfc3cc";
    for (const corner of [0, 10]) tile.fillRect(corner, corner, 10, 10);
    const checks = pen.createPattern(tile.canvas, "repeat");
    checks.setTransform(new DOMMatrix().scale(1 / this.scale));
    pen.fillStyle = checks;
    pen.fillRect(0, 0, this.photo.width, this.photo.height);
  }

  #paintDrawing(pen, isCutOut) {
    pen.globalAlpha = 0.7;
    for (const { label, radius, points, wet } of this.drawing.strokes) {
      if (isCutOut && !wet) continue;
      Object.assign(pen, { strokeStyle: COLOURS[label], lineWidth: 2 * radius });
      pen.beginPath();
      // A point names a pixel, whose middle is half a pixel on.
      pen.moveTo(points[0][0] + 0.49, points[0][1] + 0.5);
      for (const [x, y] of points) pen.lineTo(x + 0.5, y + 0.5);
      pen.stroke();
    }
    Object.assign(pen, { globalAlpha: 1, lineWidth: 1.5 / this.scale });
    if (this.brush) {
      pen.strokeStyle = COLOURS[this.brush.label];
      pen.beginPath();
      pen.arc(this.brush.x, this.brush.y, this.brush.radius, 0, 2 * Math.PI);
      pen.stroke();
    }
    if (this.drawing.box) {
      pen.strokeStyle = "#6d8dff";
      pen.setLineDash([6 / this.scale, 5 / this.scale]);
      pen.strokeRect(...this.drawing.box);
    }
  }
}
