// The SPARQL page: YASGUI, opening on examples that run on any store.

import { ask, authorization } from "./client.js";
import { h } from "./dom.js";
import { load, main } from "./page.js";

const PREFIXES = `PREFIX kgrec: <urn:kgrec:>
PREFIX rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
`;
const EXAMPLES = {
  "Linked values": `# Which texts in records are linked to which terms?
${PREFIXES}
SELECT DISTINCT ?text ?label ?term
WHERE {
  ?value kgrec:term ?term ; rdf:value ?text .
  ?term rdfs:label ?label .
}
LIMIT 100
`,
  Hierarchy: `# Which terms are kinds of which?
${PREFIXES}
SELECT ?label ?parentLabel
WHERE {
  ?term rdfs:subClassOf ?parent ; rdfs:label ?label .
  ?parent rdfs:label ?parentLabel .
}
LIMIT 100
`,
  Graphs: `# Which named graphs are there?
SELECT ?graph
WHERE { GRAPH ?graph {} }
`,
};

load(main, async () => {
  const { Yasgui } = window;
  if (!Yasgui) throw new Error("YASGUI could not be loaded from cdn.jsdelivr.net. Reload to try again.");
  await ask("{ __typename }"); // Gets the token, if the server wants one.
  const editor = main.appendChild(h("div")); // It measures itself as it starts.
  Yasgui.Yasqe.defaults.autocompleters = ["variables"]; // The others call other sites.
  const yasgui = new Yasgui(editor, {
    requestConfig: { endpoint: new URL("sparql", location.href).href, headers: authorization },
    autoAddOnInit: false,
    populateFromUrl: false,
    persistenceId: null,
  });
  for (const [place, [name, value]] of Object.entries(EXAMPLES).entries()) {
    yasgui.addTab(place === 0, { name, yasqe: { value } });
  }
  return editor;
});
