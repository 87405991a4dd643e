// What the pages share: their address, their states and a few small parts.

import "./token.js";
import { ask, latest } from "./client.js";
import { fill, h } from "./dom.js";

export const main = document.querySelector("main");
export const parameters = Object.fromEntries(new URLSearchParams(location.search));
export const TERM = "id label ontology";

export function address(page, query = {}) {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value)).toString();
  return `./${page}${search && "?"}${search}`;
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const button = (label, onclick, kind = "quiet") =>
  h(`button.button.${kind}`, { type: "button", onclick }, label);
export const labelled = (label, control) => h("label.labelled", {}, label, control);
export const heading = (title, text) => h("header.heading", {}, h("h1", {}, title), h("p.muted", {}, text));
export const card = (title, ...content) => h("section.card.stack", {}, title && h("h2", {}, title), content);
export const empty = (text, command) => h("div.empty", {}, h("p", {}, text), command && h("code", {}, command));
export const failure = (error, ...more) => h("p.notice.error", { role: "alert" }, h("span", {}, error.message), more);
export const termLink = ({ id, label }) => h("a", { href: address("terms", { id }) }, label ?? id);

export function termLine({ id, label }, target) {
  return h(
    "span.term",
    {},
    h("a", { href: address("terms", { id }), target }, label ?? id),
    " ",
    h("span.chip", {}, id),
  );
}

/** `choices` are pairs of a value and its label. */
export function select(choices, chosen, onchange = () => {}) {
  const options = choices.map(([value, label]) => h("option", { value, selected: value === chosen }, label));
  return h("select.input", { onchange: (event) => onchange(event.target.value) }, options);
}

export function table(headers, body) {
  const head = h(
    "thead",
    {},
    h(
      "tr",
      {},
      headers.map((header) => h("th", { scope: "col" }, header)),
    ),
  );
  return h("div.scroll", {}, h("table", {}, head, body));
}

const loads = new WeakMap();

/** Shows in `region` that it is loading, and then what `render(signal)` gives, or why that failed. */
export function load(region, render) {
  if (!loads.has(region)) loads.set(region, latest());
  const signal = loads.get(region)();
  const show = (content) => {
    if (!signal.aborted) fill(region, content).ariaBusy = false;
  };
  region.ariaBusy = true;
  if (!region.querySelector(":scope > .loading")) region.prepend(h("p.loading", { role: "status" }, "Loading…"));
  render(signal).then(show, (error) =>
    show(
      failure(
        error,
        button("Try again", () => load(region, render)),
      ),
    ),
  );
  return region;
}

/** Appends a connection's nodes to `list`, and returns a button that fetches and appends more. */
export function paged(list, first, fetchAfter, render) {
  const more = h("div");
  const append = ({ nodes, pageInfo }) => {
    list.append(...nodes.map(render));
    const next = async () => {
      const [page, last] = [await fetchAfter(pageInfo.endCursor), list.lastElementChild];
      const onward = append(page);
      last.nextElementSibling?.querySelector("a, button")?.focus();
      return onward;
    };
    return pageInfo.hasNextPage && button("Show more", () => load(more, next));
  };
  return fill(more, append(first));
}
export const PAGE = "totalCount pageInfo { hasNextPage endCursor }";

/** The templates, those with the most records first. */
export async function templatesWith(fields = "") {
  return (await all("templates", `id recordCount ${fields}`)).sort((a, b) => b.recordCount - a.recordCount);
}

/** Every node of one of the API's short listings, such as `templates`. */
export async function all(listing, fields) {
  const query = `query ($after: String) { page: ${listing}(after: $after) { nodes { ${fields} } ${PAGE} } }`;
  const nodes = [];
  for (let after = null; ;) {
    const { page } = await ask(query, { after });
    nodes.push(...page.nodes);
    if (!page.pageInfo.hasNextPage) return nodes;
    after = page.pageInfo.endCursor;
  }
}
