// Asks for the server's token when a request is refused, and keeps it for this tab.

import { connection } from "./client.js";

const KEY = "kgrec-token";
const dialog = document.querySelector("dialog");
const form = dialog.querySelector("form");
const forget = document.getElementById("forget");
let asking;

function keep(token) {
  connection.token = token;
  forget.hidden = !token;
  if (token) sessionStorage.setItem(KEY, token);
  else sessionStorage.removeItem(KEY);
}

async function prompt() {
  document.getElementById("refused").hidden = !connection.token;
  form.reset();
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((closed) => dialog.addEventListener("close", closed, { once: true }));
  keep(dialog.returnValue ? form.elements.token.value.trim() : null);
  asking = null;
  return Boolean(connection.token);
}

keep(sessionStorage.getItem(KEY));
connection.authorize = () => (asking ??= prompt());
forget.addEventListener("click", () => {
  keep(null);
  location.reload();
});
