// The Terms page: a search, or with `id` one term.

import { ask } from "./client.js";
import { h } from "./dom.js";
import {
  TERM,
  address,
  all,
  card,
  counted,
  empty,
  heading,
  labelled,
  load,
  main,
  parameters,
  select,
  termLine,
} from "./page.js";
import { termPage } from "./term.js";

const SEARCH = `query ($text: String!, $scope: Scope) {
  searchTerms(text: $text, scope: $scope, limit: 25) { matched term { ${TERM} definition } }
}`;

load(main, parameters.id ? () => termPage(parameters.id) : searchPage);

async function searchPage() {
  const ontologies = await all("ontologies", "id termCount version");
  const top = heading("Terms", "Search the loaded ontologies by name, synonym or ID.");
  if (!ontologies.length) {
    return [top, card(null, empty("No ontology is loaded yet. Load one:", "kgrec load ontology FILE"))];
  }
  const results = h("div");
  const text = h("input.input", { type: "search", value: parameters.q, autofocus: true, oninput: search });
  const ontology = select([["", "All"], ...ontologies.map(({ id }) => [id, id])], parameters.ontology, search);

  function search() {
    history.replaceState(null, "", address("terms", { q: text.value, ontology: ontology.value }));
    load(results, async (signal) => {
      if (!text.value.trim()) return h("ul.tiles", { "aria-label": "Ontologies" }, ontologies.map(tile));
      const scope = ontology.value ? { ontologies: [ontology.value] } : null;
      const { searchTerms } = await ask(SEARCH, { text: text.value, scope }, signal);
      return searchTerms.length ? h("ol.list", {}, searchTerms.map(result)) : empty(`No term matches “${text.value}”.`);
    });
  }

  search();
  return [
    top,
    card(null, h("search.row.bottom", {}, labelled("Search", text), labelled("Ontology", ontology)), results),
  ];
}

function tile({ id, termCount, version }) {
  return h(
    "li",
    {},
    h("strong", {}, id),
    h("span", {}, counted(termCount, "term")),
    version && h("small.muted", {}, version),
  );
}

function result({ term, matched }) {
  const synonym = ![term.label, term.id].includes(matched) && h("span.muted", {}, ` also “${matched}”`);
  return h("li", {}, termLine(term), synonym, term.definition && h("p.muted.clamped", {}, term.definition));
}
