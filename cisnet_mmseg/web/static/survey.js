// The page's copy of the survey, which follows the server's.

import { $, notify } from "./dom.js";

export const rows = new Map();
export const survey = { state: "listing", version: 0, run: "", training: {}, skipped: [] };
export const REVIEWS = { accepted: "Accepted", corrected: "Corrected", nothing: "Nothing here" };
const listeners = [];

/** The listener is told whether any row has changed. */
export const onChange = (listener) => listeners.push(listener);

/** Gets an address or, with a body, posts to it. An error has the server's words and its status. */
export async function ask(path, body) {
  const headers = { "Content-Type": "application/json" };
  const options = body === undefined ? {} : { method: "POST", headers, body: JSON.stringify(body) };
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error("The server does not answer. Run the cisnet review command again.");
  });
  if (response.ok) return response.json();
  const { detail } = await response.json().catch(() => ({}));
  const message = detail ?? "The server failed. Its terminal says why.";
  throw Object.assign(new Error(message), { status: response.status });
}

export const pictureOf = (row, size) =>
  `api/items/${row.id}/${size}?run=${survey.run}&frame=${row.frame ?? 0}`;

export function update(row) {
  rows.set(row.id, row);
  for (const listener of listeners) listener(true);
}

let latest = Promise.resolve();

/** Fetches what has changed. Calls take turns, so that no answer overtakes a later one. */
export function refresh() {
  latest = latest.then(async () => {
    try {
      const { rows: changed, ...rest } = await ask(`survey?since=${survey.version}&of=${survey.run}`);
      const isNew = rest.run !== survey.run;
      if (isNew) rows.clear();
      Object.assign(survey, rest);
      for (const row of changed) rows.set(row.id, row);
      notify($("#offline"), "");
      for (const listener of listeners) listener(isNew || changed.length > 0);
    } catch (error) {
      notify($("#offline"), `${error.message} All that was shown as saved is safe.`);
    }
  });
  return latest;
}

export async function follow() {
  await refresh();
  setTimeout(follow, survey.state === "listing" ? 200 : 1000);
}
