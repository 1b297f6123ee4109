// One photo at a time: its decisions, its edits and its keys.

import { $, notify, setText } from "./dom.js";
import { reveal, shown } from "./gallery.js";
import * as stage from "./stage.js";
import { REVIEWS, ask, onChange, pictureOf, rows, survey, update } from "./survey.js";

const TOOLS = ["add", "remove", "box", "brush", "eraser"];
let order = []; // the gallery's, when the viewer was opened
let visit = null; // the photo on show: its id, and the server's last word on it as `sheet`
let queue = Promise.resolve();
let unsaved = 0;

function drawState() {
  const { id, sheet, isLoading, hasFailed } = visit;
  const row = sheet ?? rows.get(id);
  const place = order.indexOf(id);
  const facts = [`${(place + 1).toLocaleString("en")} of ${order.length.toLocaleString("en")}`];
  if (row.frame !== null) facts.push(`video, frame ${row.frame}`);
  if (row.score !== null) facts.push(`the model’s score is ${Math.round(100 * row.score)}%`);
  setText($("#name"), row.name);
  setText($("#facts"), facts.join(" · "));
  const saved = row.review ? `Saved: ${REVIEWS[row.review].toLowerCase()}` : "Not reviewed";
  setText($("#saved"), unsaved ? "Working…" : hasFailed ? "Not saved" : isLoading ? "" : saved);
  $("#saved").className = row.review && !unsaved && !hasFailed ? "done" : "";
  $("#accept").disabled = $("#nothing").disabled = !sheet;
  $("#undo").disabled = !sheet?.can_undo;
  $("#reset").disabled = !sheet?.review;
  $("#previous").disabled = place <= 0;
  $("#next").disabled = place === order.length - 1;
}

function cover(title, text = "") {
  Object.assign($("#veil"), { hidden: !title, className: `message ${text ? "" : "loading"}` });
  [title, text].forEach((words, i) => setText($("#veil").children[i], words));
}

function take(mine, sheet) {
  mine.sheet = sheet;
  update(sheet);
  if (visit === mine) stage.showMask(sheet.outline);
}

function fetchImage(row) {
  const image = Object.assign(new Image(), { src: pictureOf(row, "image") });
  return image.decode().then(() => image.src, () => null);
}

async function open(id) {
  const mine = (visit = { id, isLoading: true });
  if (!order.includes(id)) order = (shown().some((row) => row.id === id) ? shown() : [rows.get(id)]).map((row) => row.id);
  [$("#overview").hidden, $("#viewer").hidden] = [true, false];
  $("#viewer").focus();
  notify($("#problem"), "");
  cover("Loading…");
  drawState();
  try {
    await queue;
    const [sheet] = await Promise.all([ask(`items/${id}`), fetchImage(rows.get(id))]);
    const source = await fetchImage(sheet);
    if (!source) throw new Error("Its file cannot be read. Check it, and the server.");
    if (visit !== mine) return;
    stage.showPhoto(source, sheet.width, sheet.height);
    stage.toggleMask(false);
    take(mine, sheet);
    cover("");
    const following = rows.get(order[order.indexOf(id) + 1]);
    if (following && !following.error) fetchImage(following);
    // A failure here shows again at the first edit, which is when it matters.
    setTimeout(() => visit === mine && ask(`items/${id}/prepare`, {}).catch(() => {}), 700);
  } catch (error) {
    if (visit === mine) cover("This one cannot be shown", error.message);
  }
  mine.isLoading = false;
  if (visit === mine) drawState();
}

/** Sends one step after those before it. Only a photo that is on show can be changed. */
function act(step, andGoOn = false) {
  const mine = visit;
  if (!mine?.sheet || mine.isLeaving) return;
  mine.isLeaving = andGoOn;
  const failures = mine.failures;
  unsaved += 1;
  stage.toggleMask(false);
  drawState();
  queue = queue.then(async () => {
    try {
      if (mine.failures !== failures) return; // it was meant for a mask that never came about
      take(mine, await ask(`items/${mine.id}`, { ...step, revision: mine.sheet.revision }));
      mine.hasFailed = false;
      if (visit === mine) notify($("#problem"), "");
      if (andGoOn && visit === mine) go(1, true);
    } catch (error) {
      Object.assign(mine, { hasFailed: true, failures: (failures ?? 0) + 1 });
      take(mine, await ask(`items/${mine.id}`).catch(() => mine.sheet));
      notify($(visit ? "#problem" : "#offline"), `${mine.sheet.name} was not saved. ${error.message}`);
    } finally {
      unsaved -= 1;
      mine.isLeaving &&= visit !== mine || !mine.hasFailed;
      if (visit) drawState();
    }
  });
}

function go(step, mayClose = false) {
  const id = order[order.indexOf(visit.id) + step];
  if (!id && !mayClose) return;
  history.replaceState(null, "", `#${id ?? ""}`);
  route();
}

function close() {
  history.pushState(null, "", "#");
  route();
}

function route() {
  const id = location.hash.slice(1);
  if (rows.has(id)) {
    if (id !== visit?.id) open(id);
  } else if (visit && survey.state !== "listing") {
    const last = visit.id;
    [visit, order, $("#overview").hidden, $("#viewer").hidden] = [null, [], false, true];
    reveal(last);
  }
}

const ACTIONS = {
  accept: () => act({ action: "accept" }, true),
  nothing: () => act({ action: "nothing" }, true),
  undo: () => act({ action: "undo" }),
  reset: () => act({ action: "reset" }),
  previous: () => go(-1),
  next: () => go(1),
  hide: () => stage.toggleMask(),
  zoom: stage.fitObject,
  fit: stage.fit,
  close,
};
const KEYS = {
  a: ACTIONS.accept,
  n: ACTIONS.nothing,
  z: ACTIONS.undo,
  h: ACTIONS.hide,
  f: ACTIONS.zoom,
  0: ACTIONS.fit,
  c: stage.useToolByKey,
  escape: close,
  arrowleft: ACTIONS.previous,
  arrowright: ACTIONS.next,
  "+": () => stage.zoom(1.4),
  "=": () => stage.zoom(1.4),
  "-": () => stage.zoom(1 / 1.4),
  "[": () => $("#radius").stepDown(3),
  "]": () => $("#radius").stepUp(3),
  "?": () => $("#help").showModal(),
  ...Object.fromEntries(TOOLS.map((name, i) => [i + 1, () => stage.chooseTool(name)])),
};
const PANS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, -1], arrowdown: [0, 1] };

addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const isShortcut = (event.ctrlKey || event.metaKey) !== event.altKey && key !== "z";
  const isForSlider = event.target.id === "radius" && key in PANS;
  if (!visit || isShortcut || isForSlider || $("dialog[open]")) return;
  if (event.shiftKey && key in PANS) stage.pan(...PANS[key].map((n) => 20 * n));
  else if (!(key in KEYS)) return;
  else if (!(event.repeat && "anc".includes(key))) KEYS[key](); // a held key decides nothing
  event.preventDefault();
});
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
addEventListener("hashchange", route);
for (const [id, action] of Object.entries(ACTIONS)) $(`#${id}`).onclick = () => action();
for (const button of document.querySelectorAll("[data-tool]")) {
  button.onclick = () => stage.chooseTool(button.dataset.tool);
}
$("#radius").onpointerup = () => $("#viewer").focus();
stage.onEdit(act);
onChange(() => visit || route());
