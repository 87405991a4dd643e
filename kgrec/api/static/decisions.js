// Recording a curator's word on a text.

import { ask } from "./client.js";
import { fill, h } from "./dom.js";
import { TERM, button, empty, failure, labelled, load, termLine } from "./page.js";

const CURATE = `mutation ($text: String!, $term: ID, $verdict: Verdict!, $template: ID, $field: String,
    $predicate: Predicate! = EXACT) {
  curate(text: $text, term: $term, verdict: $verdict, template: $template, field: $field, predicate: $predicate) {
    curation { id }
  }
}`;
const WITHDRAW = "mutation ($id: ID!) { withdrawCuration(id: $id) { revision } }";
const STANDING = `query ($text: String!) {
  curations(text: $text, first: 1000) { nodes { id verdict template field term { ${TERM} } } }
}`;
const SEARCH = `query ($text: String!, $scope: Scope) {
  searchTerms(text: $text, scope: $scope, limit: 5) { term { ${TERM} } }
}`;

/**
 * The candidates for one text, each to accept or reject, with a search for others.
 * `subject` is the text, perhaps with a template and a field. A candidate is `{term, details, predicate, curated}`.
 */
export function decisions(subject, candidates, { scopes = [null], others = [], onchange = () => {} } = {}) {
  const toggles = new Set();
  const listed = new Set(candidates.map(({ term }) => term.id));
  const error = h("div");
  let standing = [];
  let queue = Promise.resolve();

  // One decision can replace another, so the store says what stands after each.
  async function refresh() {
    const { nodes } = (await ask(STANDING, subject)).curations;
    standing = nodes.filter(({ template, field }) => template == subject.template && field == subject.field);
    for (const { term } of standing) {
      if (term && !listed.has(term.id)) list.append(row({ term }));
      listed.add(term?.id);
    }
    none.hidden = list.childElementCount > 1;
    toggles.forEach((show) => show());
    onchange(standing);
  }

  /** Steps run in turn, so that each sees what the one before left. */
  function update(step = () => {}) {
    queue = queue
      .then(step)
      .then(refresh)
      .then(
        () => fill(error),
        (cause) => fill(error, failure(cause)),
      );
  }

  /** Pressing a verdict again withdraws it. */
  function toggle(label, verdict, term, predicate) {
    const made = () => standing.find((each) => each.term?.id === term?.id && each.verdict === verdict);
    const press = () =>
      made() ? ask(WITHDRAW, made()) : ask(CURATE, { ...subject, term: term?.id, verdict, predicate });
    const element = button(label, () => update(press), `quiet.${verdict.toLowerCase()}`);
    element.ariaLabel = term ? `${label} ${term.label ?? term.id} for ${subject.text}` : `${label} to ${subject.text}`;
    const show = () => (element.ariaPressed = Boolean(made()));
    toggles.add(show);
    show();
    return element;
  }

  const row = ({ term, details = [], predicate }) =>
    h(
      "li.candidate",
      {},
      h("span", {}, termLine(term, "_blank"), " ", h("small.muted", {}, details.filter(Boolean).join(" · "))),
      toggle("Accept", "ACCEPT", term, predicate ?? undefined),
      toggle("Reject", "REJECT", term),
    );

  const found = h("div", {}, h("ul", {}, others.map(row)));
  const search = ({ target: { value: text } }) =>
    load(found, async (signal) => {
      if (!text.trim()) return h("ul", {}, others.map(row));
      const answers = await Promise.all(scopes.map((scope) => ask(SEARCH, { text, scope }, signal)));
      const matches = answers.flatMap(({ searchTerms }) => searchTerms);
      return matches.length ? h("ul", {}, matches.map(row)) : empty("No term matches.");
    });
  const more = h(
    "details",
    { ontoggle: () => more.open && update() },
    h("summary", {}, others.length ? `Other terms (${others.length})` : "Other terms"),
    h(
      "div.row.bottom",
      {},
      labelled("Find a term", h("input.input", { type: "search", oninput: search })),
      toggle("No term applies", "ACCEPT"),
    ),
    found,
  );
  const none = h("li.muted.candidate", { hidden: candidates.length > 0 }, "No term was found.");
  const list = h("ul", {}, none, candidates.map(row));
  if (candidates.some(({ curated }) => curated)) update();
  return h("div.decisions", {}, list, more, error);
}
