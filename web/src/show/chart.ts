// Draws the library's chart model in the shape that it asks for, so that the page and the SVG agree.

import { byId } from "../dom";
import type { ChartModel } from "../engine/protocol";
import { levelBars } from "./bars";
import { Canvas } from "./canvas";
import { heatMap } from "./heat";
import { colour } from "./ink";

export class Chart {
  private readonly box = byId("chart");
  private canvas: Canvas | undefined;
  private model: ChartModel | undefined;

  constructor() {
    new ResizeObserver(() => requestAnimationFrame(() => this.canvas?.resize())).observe(this.box);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.model && this.paint(this.model));
  }

  draw(model: ChartModel): void {
    this.paint(model);
    // Level bars have no axis to say what they measure, though a chance needs no saying.
    const measure = model.shape === "bars" && model.measure !== "chance" ? [model.measure] : [];
    byId("chart-remarks").textContent = [...measure, ...model.remarks].join(" · ");
  }

  private paint(model: ChartModel): void {
    this.model = model;
    this.canvas?.remove();
    this.canvas = undefined;
    this.box.replaceChildren();
    if (model.shape === "heat") this.box.append(...model.maps.map((map) => heatMap(map, model.measure, colour(0, 1))));
    else if (model.shape === "bars") this.box.append(levelBars(model));
    else this.canvas = new Canvas(this.box, model);
    // A canvas is one picture to a screen reader, but bars and heat maps are text that can be read.
    this.box.role = this.canvas ? "img" : "group";
  }
}
