// The inputs for one record's values.

import { fill, h } from "./dom.js";
import "./field.js";
import { button, counted, labelled } from "./page.js";

const SHOWN = 60; // Of a larger template's other fields, only those that are required, filled or asked for.
const FOUND = 12;

export class Fields {
  #shared; // Attributes of every input.
  #grid = h("div.columns");
  #positions = new Map(); // Of each input, in the order that they were made.

  constructor(template, definitions, values) {
    this.#shared = { template };
    const stored = Map.groupBy(values, ({ field }) => field);
    const others = new Set();
    for (const [place, field] of definitions.entries()) {
      if (place < SHOWN || field.constraints.required || stored.has(field.name))
        this.#add(field, stored.get(field.name));
      else others.add(field);
    }
    this.element = h("div.stack", {}, this.#grid, others.size > 0 && this.#finder(others));
  }

  get values() {
    const filled = [...this.#positions].filter(([input]) => input.fieldValue);
    return filled.map(([input, position]) => ({ ...input.fieldValue, position }));
  }

  share(name, value) {
    this.#shared[name] = value;
    for (const input of this.#positions.keys()) input.setAttribute(name, value);
  }

  #add(field, values = [{ position: field.multiple ? [0] : [] }]) {
    const inputs = h(
      "div",
      {},
      withGaps(values).map((value) => this.#input(field, value, value === values[0])),
    );
    const another = () => {
      const last = inputs.lastElementChild;
      if (!this.#positions.get(last).length) this.#positions.set(last, [0]);
      const position = this.#positions.get(last);
      const next = { position: position.with(-1, position.at(-1) + 1) };
      inputs.appendChild(this.#input(field, next, false)).focus();
    };
    const more =
      field.multiple &&
      h("button.add", { type: "button", onclick: another, "aria-label": `Add a value to ${field.name}` }, "+ Add");
    this.#grid.append(h("div.field", {}, inputs, more));
    return inputs.firstElementChild;
  }

  #input({ name, constraints }, { value, term, position }, isFirst) {
    const input = h("kgrec-field", {
      ...this.#shared,
      field: name,
      label: position.some(Boolean) ? `${name} (${position.map((at) => at + 1).join(".")})` : name,
      required: constraints.required && isFirst,
      value,
      term: term?.id,
    });
    this.#positions.set(input, position);
    return input;
  }

  #finder(others) {
    const found = h("div.row");
    const search = h("input.input", { type: "search", placeholder: `Search ${counted(others.size, "other field")}` });
    const offer = (field) =>
      button(field.name, () => {
        others.delete(field);
        this.#add(field).focus();
        fill(found);
        search.value = "";
      });
    search.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
    search.addEventListener("input", (event) => {
      event.stopPropagation();
      const matching = [...others].filter(({ name }) => name.toLowerCase().includes(search.value.trim().toLowerCase()));
      matching.sort((a, b) => a.name.length - b.name.length);
      fill(found, matching.length ? matching.slice(0, FOUND).map(offer) : "No other field has such a name.");
    });
    return [labelled("Add a field", search), found];
  }
}

/** Values of a repeated element are paired by position, so one that is missing gets an empty input. */
function withGaps(values) {
  if (values.some(({ position }) => position.length !== 1)) return values;
  const placed = new Map(values.map((value) => [value.position[0], value]));
  return Array.from({ length: Math.max(...placed.keys()) + 1 }, (_, at) => placed.get(at) ?? { position: [at] });
}
