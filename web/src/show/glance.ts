// On a phone, the strip over the editor. It starts with the answer to the line being edited, and goes on as far as it fits.

import { byId, make } from "../dom";
import type { Brief } from "../engine/protocol";
import { allShort } from "./labels";

const LABEL_LETTERS = 24;

interface Item {
  caption: string;
  text: string;
}

/** A lone output shows all its figures. */
function itemsOfOne({ figures, kind, label }: Brief): Item[] {
  const unnamed = figures.length === 1 ? (kind === "roll" ? "chance" : label) : "";
  return figures.map(({ name, text }) => ({ caption: name || unnamed, text }));
}

function chiefItem({ short_label, figures, chief }: Brief): Item {
  const figure = figures[chief];
  return { caption: figure?.name ? `${short_label}: ${figure.name}` : short_label, text: figure?.text ?? "below" };
}

export class Glance {
  /** None while a message stands in their place. */
  private briefs: Brief[] = [];
  private line = 1;

  show(briefs: Brief[]): void {
    this.briefs = briefs;
    this.paint();
  }

  say(message: string): void {
    this.briefs = [];
    byId("glance").replaceChildren(make("li", { className: "instead" }, message));
  }

  follow(line: number): void {
    const hasMoved = line !== this.line;
    this.line = line;
    if (hasMoved && this.briefs.length > 0) this.paint();
  }

  /** The outputs from the line being edited on, and then those above it, the nearest first. */
  private nearestFirst(): Brief[] {
    const distance = ({ line }: Brief): number => Math.abs((line ?? this.line) - this.line);
    const isAbove = ({ line }: Brief): number => Number(line !== null && line < this.line);
    return this.briefs.toSorted((a, b) => isAbove(a) - isAbove(b) || distance(a) - distance(b));
  }

  private paint(): void {
    const [only] = this.briefs.length === 1 ? this.briefs : [];
    const items = only?.figures.length ? itemsOfOne(only) : this.nearestFirst().map(chiefItem);
    const captions = allShort(items.map(({ caption }) => caption), LABEL_LETTERS);
    const element = ({ text }: Item, index: number): HTMLElement =>
      make("li", {}, make("span", { className: "label" }, captions[index] ?? ""), make("b", {}, text));
    byId("glance").replaceChildren(...items.map(element));
    // A long figure gets smaller letters, so that it always fits.
    byId("glance").style.setProperty("--letters", String(items[0]?.text.length ?? 1));
  }
}
