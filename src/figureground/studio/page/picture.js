// A picture from the server, which sends only the part that differs from the last.

import { ask, inDocument } from "./api.js";
import { make } from "./dom.js";
import { settings } from "./work.js";

export class Picture {
  canvas = make("canvas", { width: 0, height: 0 });
  facts = null;
  #layer;

  constructor(layer) {
    this.#layer = layer;
  }

  /** Fetch it under the current settings. */
  async load(view, onWait) {
    const wanted = { settings, view: { ...view, layer: this.#layer, shown: this.facts?.tag } };
    const reply = await ask("POST", inDocument("/picture"), wanted, { onWait });
    const facts = JSON.parse(reply.headers.get("Picture"));
    const rgba = new Uint8ClampedArray(await reply.arrayBuffer());
    const [width, height] = facts.size;
    const [x, y, across, down] = facts.box;
    if (this.canvas.width !== width || this.canvas.height !== height) Object.assign(this.canvas, { width, height });
    if (rgba.length) this.canvas.getContext("2d").putImageData(new ImageData(rgba, across, down), x, y);
    return (this.facts = facts);
  }
}
