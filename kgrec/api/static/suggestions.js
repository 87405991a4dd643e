// What <kgrec-field> asks the server.

import { ask } from "./client.js";

const TERM = "term { id ontology }";
const RECOMMEND = `query ($template: ID!, $field: String!, $context: [FieldValueInput!]!, $typed: String,
    $study: String, $limit: Int!) {
  recommend(template: $template, field: $field, context: $context, typed: $typed, study: $study, limit: $limit) {
    value score explanation ${TERM}
  }
}`;
const REVIEW = `query ($template: ID!, $values: [FieldValueInput!]!, $study: String, $record: ID, $fields: [String!]) {
  review(template: $template, values: $values, study: $study, record: $record, fields: $fields, limit: 1) {
    field unlikely value reason suggestions { value score ${TERM} } moreSpecific { value }
  }
}`;
const BINDINGS = `query ($template: ID!) {
  template(id: $template) { fields { name recommended binding { ontologies under { id } options { value ${TERM} } } } }
}`;
const SEARCH = `query ($typed: String!, $scope: Scope, $limit: Int!) {
  searchTerms(text: $typed, scope: $scope, limit: $limit) { term { id ontology label } }
}`;
const definitions = new Map();

/** Ranked values; or for a field whose recommendations are off, what its binding allows. */
export async function suggest(request, signal) {
  const { recommend } = await ask(RECOMMEND, request, signal);
  if (recommend.length) return recommend;
  const { template, field } = request;
  if (!definitions.has(template)) definitions.set(template, (await ask(BINDINGS, { template }, signal)).template);
  const { recommended, binding } = definitions.get(template).fields.find(({ name }) => name === field) ?? {};
  return binding && !recommended ? allowed(binding, request, signal) : [];
}

/** A binding allows the terms of any of these. */
export function scopesOf({ ontologies, under }) {
  return [ontologies.length && { ontologies }, under.length && { under: under.map(({ id }) => id) }].filter(Boolean);
}

async function allowed(binding, { typed, limit }, signal) {
  const found = binding.options.filter(({ value }) => value.toLowerCase().includes(typed.toLowerCase()));
  for (const scope of typed ? scopesOf(binding) : []) {
    const { searchTerms } = await ask(SEARCH, { typed, scope, limit }, signal);
    found.push(...searchTerms.map(({ term }) => ({ value: term.label ?? term.id, term })));
  }
  return found;
}

/** Each field's review, by its name. */
export async function review(request, signal) {
  return new Map((await ask(REVIEW, request, signal)).review.map((each) => [each.field, each]));
}
