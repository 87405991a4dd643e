// <kgrec-field template="samples" field="disease">: an input with ranked suggestions and warnings.
// The fields of one template in one form are each other's context.

import { latest } from "./client.js";
import { fill, h, percent } from "./dom.js";
import { sheet } from "./field-style.js";
import { review, suggest } from "./suggestions.js";

export { connection } from "./client.js";

const LIMIT = 5;
const LIKELY = 0.4; // An empty field shows its best suggestion from this probability on.

export class KgrecField extends HTMLElement {
  static formAssociated = true;
  static observedAttributes = ["field", "label", "name", "record", "required", "study", "term", "value"];

  #internals = this.attachInternals();
  #input = h("input", {
    id: "input",
    part: "input",
    role: "combobox",
    autocomplete: "off",
    "aria-autocomplete": "list",
    "aria-controls": "list",
    "aria-describedby": "term note",
    "aria-expanded": "false",
    onfocus: () => this.#open(),
    onclick: () => this.#list.hidden && this.#open(),
    oninput: () => this.#type(),
    onkeydown: (event) => this.#press(event),
    onblur: () => this.#commit(),
  });
  #label = h("label", { for: "input", id: "label", part: "label" });
  #chip = h("span.term", { id: "term", part: "term", hidden: true });
  #list = h("div.list", {
    id: "list",
    part: "list",
    role: "listbox",
    hidden: true,
    tabindex: -1,
    "aria-labelledby": "label",
    onmousedown: (event) => event.preventDefault(),
  });
  #message = h("span.message", { role: "status" });
  #warning = h("div", { role: "status" });
  #hint = h("span");
  #suggesting = latest();
  #reviewing = latest();
  #value = "";
  #term = null;
  #context = [];
  #options = [];
  #active = -1;
  #typing = false;
  #changed = false;
  #reviewDue = false;

  constructor() {
    super();
    const root = this.attachShadow({ mode: "open", delegatesFocus: true });
    root.adoptedStyleSheets = [sheet];
    root.append(
      this.#label,
      h("div.box", { part: "box" }, this.#input, this.#chip, this.#list),
      h("div.note", { id: "note", part: "note" }, this.#message, this.#hint, this.#warning),
    );
  }

  /** The text. Setting it drops the term. */
  get value() {
    return this.#value;
  }
  set value(value) {
    this.#set(value ?? "", null);
  }

  /** The ID of the chosen term, or null. */
  get term() {
    return this.#term;
  }
  set term(term) {
    this.#set(this.#value, term || null);
  }

  /** Further values of the record, as `{field, value, term}`, from inputs that are not fields like this one. */
  get context() {
    return this.#context;
  }
  set context(values) {
    this.#context = values;
    this.#reviewSoon();
  }

  /** A FieldValueInput, or null while the field is empty. */
  get fieldValue() {
    const filled = this.#value.trim() || this.#term;
    return filled ? { field: this.getAttribute("field"), value: this.#value, term: this.#term } : null;
  }

  connectedCallback() {
    this.#reviewSoon();
  }

  attributeChangedCallback(name, _, value) {
    if (name === "value") this.#set(value ?? "", this.getAttribute("term"));
    else if (name === "term") this.term = value;
    else if (name === "study" || name === "record") this.#reviewSoon();
    this.#render();
  }

  formResetCallback() {
    this.#set(this.getAttribute("value") ?? "", this.getAttribute("term"));
  }

  formDisabledCallback(disabled) {
    this.#input.disabled = disabled;
  }

  #set(value, term) {
    [this.#value, this.#term, this.#typing] = [value, term, false];
    this.#input.value = value.replace(/[\r\n]+/g, " ");
    this.#render();
    this.#reviewSoon();
  }

  #render() {
    const [name, required] = [this.getAttribute("name"), this.hasAttribute("required")];
    this.#label.textContent = this.getAttribute("label") ?? this.getAttribute("field");
    this.#chip.textContent = this.#term;
    this.#chip.hidden = !this.#term;
    this.#input.ariaRequired = required;
    this.#internals.setValidity({ valueMissing: required && !this.fieldValue }, "Fill in this field.", this.#input);
    const data = new FormData();
    if (name) data.append(name, this.#value);
    if (name) data.append(`${name}_term`, this.#term ?? "");
    this.#internals.setFormValue(data);
  }

  get #peers() {
    const fields = (this.closest("form") ?? this.getRootNode()).querySelectorAll("kgrec-field");
    const belongs = (each) => #peers in each && each.getAttribute("template") === this.getAttribute("template");
    return [...fields].filter((each) => belongs(each) && each.closest("form") === this.closest("form"));
  }

  /** What the form holds, with or without this field. */
  #record(without) {
    const peers = this.#peers;
    const shared = (name) => peers.map((each) => each.getAttribute(name)).find(Boolean);
    const values = peers.flatMap((each) => [...each.#context, each !== without && each.fieldValue]);
    return {
      template: this.getAttribute("template"),
      study: shared("study"),
      record: shared("record"),
      values: values.filter(Boolean),
    };
  }

  #type() {
    [this.#value, this.#term, this.#typing, this.#changed] = [this.#input.value, null, true, true];
    this.#render();
    this.#note();
    this.#open();
  }

  async #open() {
    const signal = this.#suggesting();
    const { template, study, values } = this.#record(this);
    const [field, typed] = [this.getAttribute("field"), this.#typing ? this.#value.trim() : ""];
    const limit = Number(this.getAttribute("limit") ?? LIMIT);
    if (this.#list.hidden) this.#show([], "Loading…");
    this.#activate(-1);
    try {
      const options = await suggest({ template, field, context: values, typed, study, limit }, signal);
      this.#show(options, options.length ? "" : "No suggestions.");
    } catch (error) {
      if (!signal.aborted) this.#show([], error.message);
    }
  }

  /** An option that was highlighted while the answer was on its way stays so. */
  #show(options, message) {
    const active = this.#options[this.#active];
    this.#options = options;
    fill(
      this.#list,
      options.map((option, at) => this.#option(option, at)),
    );
    this.#activate(options.findIndex(({ value, term }) => value === active?.value && term?.id === active.term?.id));
    this.#message.textContent = message;
    this.#list.hidden = !options.length;
    this.#input.ariaExpanded = options.length > 0;
    this.#list.scrollIntoView({ block: "nearest" });
  }

  #option(option, at) {
    const { value, term, score, explanation } = option;
    const bar = h("span.bar");
    bar.style.setProperty("--share", `${score * 100}%`);
    return h(
      "div",
      { id: `option-${at}`, role: "option", part: "option", onclick: () => this.#choose(option) },
      h("span", {}, value, term && h("span.term", { title: term.id }, term.ontology ?? term.id)),
      score != null && [bar, h("span.score", {}, percent(score))],
      explanation && h("small", {}, explanation),
    );
  }

  #activate(at) {
    this.#active = at;
    [...this.#list.children].forEach((option, place) => (option.ariaSelected = place === at));
    this.#list.children[at]?.scrollIntoView({ block: "nearest" });
    if (at < 0) this.#input.removeAttribute("aria-activedescendant");
    else this.#input.setAttribute("aria-activedescendant", `option-${at}`);
  }

  #press(event) {
    const [count, closed] = [this.#options.length, this.#list.hidden];
    if (event.isComposing) return;
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      const next = event.key === "ArrowDown" ? this.#active + 1 : Math.max(this.#active, 0) + count - 1;
      if (closed) this.#open();
      else this.#activate(next % count);
    } else if (event.key === "Enter") {
      if (this.#active >= 0) this.#choose(this.#options[this.#active]);
      else this.#commit();
    } else if (event.key === "Escape" && !closed) this.#close();
    else return;
    event.preventDefault();
  }

  #close() {
    this.#suggesting();
    this.#show([], "");
  }

  #choose({ value, term }) {
    this.#set(value, term?.id ?? null);
    this.#note();
    this.#changed = true;
    this.dispatchEvent(new Event("input", { bubbles: true }));
    this.#commit();
  }

  #commit() {
    this.#close();
    if (!this.#changed) return;
    this.#typing = this.#changed = false;
    this.#reviewSoon();
    this.dispatchEvent(new Event("change", { bubbles: true }));
  }

  /** One request serves the whole form, and its first field makes it. */
  #reviewSoon() {
    if (this.#reviewDue) return;
    const [first] = this.isConnected ? this.#peers : [];
    if (!first || first.#reviewDue) return;
    first.#reviewDue = true;
    setTimeout(() => first.#review());
  }

  async #review() {
    this.#reviewDue = false;
    if (!this.isConnected) return;
    const signal = this.#reviewing();
    const byField = Map.groupBy(this.#peers, (each) => each.getAttribute("field"));
    try {
      const reviews = await review({ ...this.#record(), fields: [...byField.keys()] }, signal);
      for (const [field, inputs] of byField) {
        const said = reviews.get(field);
        const meant = inputs.find((each) => said?.value && [each.#value, each.#term].includes(said.value)) ?? inputs[0];
        for (const each of inputs) if (!each.#changed) each.#note(each === meant ? said : undefined);
      }
    } catch (error) {
      if (signal.aborted) return;
      for (const each of this.#peers) each.#note();
      this.#warning.textContent = `The values could not be checked. ${error.message}`;
    }
  }

  /** The button is no tab stop, as it comes and goes. The keyboard has the drop-down. */
  #note({ unlikely, reason, moreSpecific, suggestions: [best] = [] } = {}) {
    const warns = Boolean(unlikely && this.fieldValue);
    const isLikely = !unlikely && !this.fieldValue && best?.score >= LIKELY;
    const lead = warns ? "Unlikely. Try" : moreSpecific ? "More specific:" : isLikely && "Likely:";
    const warning = warns ? reason : "";
    this.#internals.states[warns ? "add" : "delete"]("unlikely");
    if (this.#warning.textContent !== warning) this.#warning.textContent = warning;
    const use = { tabindex: -1, onmousedown: (event) => event.preventDefault(), onclick: () => this.#choose(best) };
    fill(this.#hint, best && lead ? [`${lead} `, h("button", use, best.value), ` (${percent(best.score)})`] : []);
  }
}

customElements.define("kgrec-field", KgrecField);
