// Asking the server's GraphQL API.

/** `authorize` may get a new token after a refusal, and resolves to whether to try again. */
export const connection = {
  endpoint: new URL("../graphql", import.meta.url).href,
  token: null,
  authorize: async () => false,
};

export const authorization = () => (connection.token ? { Authorization: `Bearer ${connection.token}` } : {});

/** The whole answer to an operation, with its errors. */
export async function send(operation, signal) {
  const token = connection.token;
  const answer = await post(operation, signal);
  const refused = answer.errors?.[0].extensions?.code === "UNAUTHORIZED";
  const retry = refused && (token !== connection.token || (await connection.authorize()));
  return retry ? send(operation, signal) : answer;
}

/** An operation's data. Throws the first error, with its `code`. */
export async function ask(query, variables = {}, signal) {
  const { data, errors } = await send({ query, variables }, signal);
  if (errors) throw Object.assign(new Error(errors[0].message), { code: errors[0].extensions?.code });
  return data;
}

/** Gives a fresh signal on each call and aborts the one before, so that a late answer can't replace a newer one. */
export function latest() {
  let controller;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return controller.signal;
  };
}

async function post(operation, signal) {
  let response;
  try {
    response = await fetch(connection.endpoint, {
      method: "POST",
      headers: { "Content-Type": "application/json", ...authorization() },
      body: JSON.stringify(operation),
      credentials: "omit", // Or the browser would answer a refusal with a password prompt of its own.
      signal,
    });
    return await response.json();
  } catch (cause) {
    signal?.throwIfAborted();
    const why = response ? `gave no usable answer (HTTP ${response.status})` : "can't be reached";
    throw new Error(`The server ${why}.`, { cause });
  }
}
