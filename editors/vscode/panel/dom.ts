/** Builds the page from nodes, never from markup, so that text stays text. */

type Attributes = Record<string, string | number>;

function filled<T extends Element>(element: T, attributes: Attributes, children: (Node | string)[]): T {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  return filled(document.createElement(tag), attributes, children);
}

export function svg(tag: string, attributes: Attributes = {}, ...children: Node[]): SVGElement {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Leaves unchanged text alone, which keeps a selection and a screen reader's place. */
export function setText(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

export function section(title: string, controls: Node[], ...body: Node[]): HTMLElement {
  const header = html("header", {}, html("h2", {}, title), ...controls);
  return html("section", { "aria-label": title }, header, ...body);
}

export function button(label: string, press: () => void): HTMLButtonElement {
  const element = html("button", {}, label);
  element.addEventListener("click", press);
  return element;
}
