// Starts the page, and keeps its header and notices up to date.

import "./dialogs.js";
import "./viewer.js";
import { $, count, notify, setText } from "./dom.js";
import { ask, follow, onChange, refresh, rows, survey } from "./survey.js";

function activity() {
  const { state, left, training } = survey;
  if (state === "listing") return "";
  const total = count(rows.size, "file");
  if (!left || state === "done") return total;
  const doing = state === "loading" ? "loading the model" : training.state === "running" ? "prediction is paused" : "predicting";
  return `${total} · ${doing}, ${left.toLocaleString("en")} to go`;
}

onChange(() => {
  const name = survey.photos.split(/[\\/]/).pop() || survey.photos;
  document.title = `${name} · Review`;
  setText($("#title"), name);
  setText($("#activity"), activity());
  notify($("#trouble"), survey.error && `Prediction has stopped. ${survey.error}`);
  const isOutdated = survey.outdated && survey.state === "done" && !survey.error;
  const text = `Another model or other settings gave the results of ${count(survey.outdated, "unreviewed file")}.`;
  notify($("#outdated"), isOutdated ? text : "");
  $("#skipped").hidden = !survey.skipped.length;
  setText($("#skipped pre"), survey.skipped.join("\n"));
});

for (const button of document.querySelectorAll("[data-again]")) {
  button.onclick = () => ask("predict-again", {}).then(refresh, refresh);
}
history.replaceState(null, "", location.pathname + location.hash); // the token is in a cookie now
follow();
