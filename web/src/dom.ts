/** The element with this id, which the page is known to have. */
export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found as T;
}

/** A new element. Strings become text nodes, so nothing that a user typed is ever read as markup. */
export function make<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  properties: Partial<HTMLElementTagNameMap[K]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Makes this button open this dialog. */
export function opens(button: string, dialog: string): void {
  byId(button).addEventListener("click", () => byId<HTMLDialogElement>(dialog).showModal());
}

export function reason(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A message of the engine's without the backticks that a terminal needs. */
export function sentence(text: string): string {
  return text.replaceAll("`", "");
}
