// The values of bound fields that have no term, the most used first.

import { ask } from "./client.js";
import { decisions } from "./decisions.js";
import { h, percent } from "./dom.js";
import { PAGE, TERM, card, counted, empty, labelled, load, paged, select, templatesWith } from "./page.js";
import { scopesOf } from "./suggestions.js";

const UNLINKED = `query ($template: ID!, $field: String, $after: String) {
  unlinkedValues(template: $template, field: $field, first: 20, after: $after) {
    nodes { template field text uses candidates { term { ${TERM} } score } } ${PAGE}
  }
}`;

export async function unlinked() {
  const templates = await templatesWith("fields { name binding { ontologies under { id } } }");
  const sources = templates.flatMap(({ id, fields }) => {
    const bound = new Map(fields.filter(({ binding }) => binding).map(({ name, binding }) => [name, binding]));
    return bound.size ? [null, ...bound.keys()].map((field) => ({ template: id, field, bound })) : [];
  });
  if (!sources.length) {
    const command = "kgrec load records FILE --template NAME --bind FIELD=ONTOLOGY";
    return card(null, empty("No field is bound to an ontology yet. Bind one as you load records:", command));
  }
  const region = h("div.stack");
  const show = (place) => load(region, () => values(sources[place]));
  const choices = sources.map(({ template, field }, place) => [place, `${template}: ${field ?? "all bound fields"}`]);
  return card(null, h("div.row", {}, labelled("Field", select(choices, 0, show))), show(0));
}

async function values({ template, field, bound }) {
  const after = async (after) => (await ask(UNLINKED, { template, field, after })).unlinkedValues;
  const first = await after(null);
  if (!first.totalCount) return empty("Nothing is left to review here.");
  const row = ({ template, field, text, uses, candidates }) =>
    h(
      "li.subject",
      {},
      h("span", {}, text, h("small.muted", {}, `${field} · ${counted(uses, "use")}`)),
      decisions(
        { text, template, field },
        candidates.map(({ term, score }) => ({ term, details: [percent(score)] })),
        { scopes: scopesOf(bound.get(field)) },
      ),
    );
  const list = h("ol.list");
  return [h("h2", {}, `${counted(first.totalCount, "value")} without a term`), list, paged(list, first, after, row)];
}
