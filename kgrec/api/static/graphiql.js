// The GraphQL page: GraphiQL, opening on examples made for the data in the store.

import { ask, send } from "./client.js";
import { h } from "./dom.js";
import { load, main } from "./page.js";

const OVERVIEW = `# Ctrl-Enter runs the query.
# The other tabs have more examples.
query Overview {
  ontologies {
    nodes { id termCount }
  }
  templates {
    nodes { id recordCount }
  }
}
`;
const recommend = (template, field) => `# The ranking changes with a
# context: [{field: "…", value: "…"}]
query Recommend {
  recommend(template: ${JSON.stringify(template)}, field: ${JSON.stringify(field)}) {
    value
    score
    explanation
    term { id ontology }
  }
}
`;
const terms = (label) => `query Search {
  searchTerms(text: ${JSON.stringify(label)}, limit: 3) {
    matched
    term {
      id
      label
      parents { id label }
    }
  }
}
`;
const annotate = (label) => `query Annotate {
  annotate(texts: [${JSON.stringify(label)}], workflow: LEXICAL) {
    text
    terms {
      score
      term { id label }
    }
  }
}
`;

load(main, async () => {
  const { React, ReactDOM, GraphiQL } = window;
  if (!React || !ReactDOM || !GraphiQL)
    throw new Error("GraphiQL could not be loaded from cdn.jsdelivr.net. Reload to try again.");
  const stored = await ask(`{
    templates(first: 1) { nodes { id fields { name binding { ontologies } } } }
    terms(first: 1) { nodes { label } }
  }`);
  const [template] = stored.templates.nodes;
  const field = template?.fields.find(({ binding }) => binding) ?? template?.fields[0];
  const label = stored.terms.nodes[0]?.label ?? "liver";
  const examples = [OVERVIEW, field && recommend(template.id, field.name), terms(label), annotate(label)];
  const editor = h("div.editor");
  const defaultTabs = examples.filter(Boolean).map((query) => ({ query }));
  // Right after a change of tab, GraphiQL still sends the name of the last tab's operation.
  const fetcher = ({ operationName, ...operation }) =>
    send(operation.query.split(/\W+/).includes(operationName) ? { ...operation, operationName } : operation);
  const settings = { fetcher, defaultTabs, isHeadersEditorEnabled: false };
  ReactDOM.createRoot(editor).render(React.createElement(GraphiQL, settings));
  return editor;
});
