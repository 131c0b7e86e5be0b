// Builds elements. Strings always become text, so that nothing a player typed can become markup.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[]} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

/**
 * An HTML element. A function under `onclick` and the like is a listener; false and null leave an attribute out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return furnish(document.createElement(tag), attributes, children);
}

/**
 * An SVG element, made like `h`.
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function furnish(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (isPresent(value)) element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, ...children);
  return element;
}

/** @param {unknown} value */
const isPresent = (value) => value !== false && value !== null && value !== undefined;

/**
 * Replaces an element's children.
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  const present = children.flat().filter(isPresent);
  element.replaceChildren(...present.map((child) => (child instanceof Node ? child : String(child))));
}

/**
 * Like `fill`, for what is drawn again and again. Children that come out the same are kept, so that they lose no
 * focus and no click, and are not read out twice. Listeners must therefore depend only on what the markup shows.
 * @param {Element} element
 * @param {Child[]} children
 */
export function update(element, ...children) {
  const fresh = [...h("div", {}, ...children).childNodes];
  for (const old of [...element.childNodes]) {
    const twin = fresh.findIndex((node) => node !== old && !element.contains(node) && isAlike(node, old));
    if (twin < 0) old.remove();
    else fresh[twin] = old;
  }
  fresh.forEach((node, index) => {
    if (element.childNodes[index] !== node) element.insertBefore(node, element.childNodes[index] ?? null);
  });
}

/**
 * A button that is at work is still the same button. A fresh one in its place could be pressed a second time.
 * @param {Node} fresh
 * @param {Node} old
 */
function isAlike(fresh, old) {
  if (!(old instanceof Element && old.hasAttribute("aria-busy"))) return fresh.isEqualNode(old);
  const atRest = /** @type {Element} */ (old.cloneNode(true));
  atRest.removeAttribute("aria-busy");
  return fresh.isEqualNode(atRest);
}

/**
 * A control with its label above it.
 * @param {string} label
 * @param {Element} control
 */
export function field(label, control) {
  control.id ||= uniqueId();
  return h("div", { class: "field" }, h("label", { for: control.id }, label), control);
}

/**
 * @param {string[][]} choices Each is a value and its text.
 * @param {string} [chosen]
 */
export function options(choices, chosen) {
  return choices.map(([value, text]) => h("option", { value, selected: value === chosen }, text));
}

/**
 * Radio buttons that look like one switch.
 * @param {string} legend
 * @param {string[][]} choices Each is a value and its text.
 * @param {string} chosen
 */
export function segmented(legend, choices, chosen) {
  const name = uniqueId();
  const radios = choices.map(([value]) => h("input", { type: "radio", name, value, checked: value === chosen }));
  const labels = radios.map((radio, index) => h("label", {}, radio, h("span", {}, choices[index][1])));
  return {
    element: h("fieldset", { class: "segmented" }, h("legend", {}, legend), h("div", {}, labels)),
    get value() {
      return radios.find((radio) => radio.checked)?.value ?? chosen;
    },
    set value(value) {
      for (const radio of radios) radio.checked = radio.value === value;
    },
  };
}

let ids = 0;

export const uniqueId = () => `id-${++ids}`;
