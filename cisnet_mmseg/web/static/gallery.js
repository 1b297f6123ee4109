// The ranked tiles. Only those in sight exist, so it is as quick with 20,000 photos as with 20.

import { $, element, setAttributes, setText } from "./dom.js";
import { REVIEWS, onChange, pictureOf, rows, survey } from "./survey.js";

const isOpen = (row) => !row.review && !row.error;
const FILTERS = {
  All: () => true,
  "To review": isOpen,
  "Something found": (row) => row.box,
  "Nothing found": (row) => !row.box && !row.error && (row.review || row.score !== null),
  Reviewed: (row) => row.review,
  Failed: (row) => row.error,
};
const SVG = "http://www.w3.org/2000/svg";
const [LEAST_WIDTH, GAP, CAPTION] = [190, 12, 30];

const gallery = $("#gallery");
const tiles = new Map();
let filter = "All";
let columns = 1;
let rowHeight = 1;
let isStale = true;
let listed = [];

const rank = (row) => (row.error ? -2 : (row.score ?? -1));

/** The rows that pass the filter, in their order. */
export function shown() {
  if (isStale) {
    const words = $("#search").value.trim().toLowerCase();
    const named = [...rows.values()].filter((row) => row.name.toLowerCase().includes(words));
    for (const button of $("#filters").children) {
      const total = named.filter(FILTERS[button.value]).length;
      setText(button.lastChild, total.toLocaleString("en"));
      button.ariaPressed = button.value === filter;
      button.hidden = button.value === "Failed" && !total && filter !== "Failed";
    }
    listed = named.filter(FILTERS[filter]).sort((a, b) => rank(b) - rank(a));
    isStale = false;
  }
  return listed;
}

function makeTile(id) {
  const image = element("img", { alt: "" });
  const marks = document.createElementNS(SVG, "svg");
  marks.append(document.createElementNS(SVG, "rect"));
  const parts = ["name", "verdict"].map((className) => element("span", { className }));
  const picture = element("span", { className: "picture" }, element("span"), image, marks);
  const tile = element("button", {}, picture, element("span", { className: "caption" }, ...parts));
  tile.onclick = () => (location.hash = id);
  image.onload = () => fillTile(tile, rows.get(id) ?? tile.row);
  image.onerror = () => {
    image.hidden = true;
    picture.firstChild.textContent = "No picture";
  };
  return tile;
}

function fillTile(tile, row) {
  const [image, box] = [tile.querySelector("img"), tile.querySelector("rect")];
  const source = pictureOf(row, "thumbnail");
  if (image.getAttribute("src") !== source) Object.assign(image, { src: source, hidden: false });
  const [w, h] = [image.naturalWidth, image.naturalHeight];
  const [x, y, width, height] = (row.box ?? [0, 0, 0, 0]).map((n, i) => n * (i % 2 ? h : w));
  box.parentNode.setAttribute("viewBox", `0 0 ${w} ${h}`);
  setAttributes(box, { x, y, width, height });
  const score = row.score === null ? "Waiting" : `${Math.round(100 * row.score)}%`;
  tile.querySelector(".name").textContent = (row.frame === null ? "" : "▶ ") + row.name.split("/").pop();
  tile.querySelector(".verdict").textContent = row.error ? "Failed" : (REVIEWS[row.review] ?? score);
  tile.className = `tile ${row.error ? "failed" : row.review ? "reviewed" : ""}`;
  Object.assign(tile, { row, title: row.error || row.name });
}

function emptyMessage() {
  if (survey.state === "listing") return ["Looking for photos…", ""];
  if (!rows.size) {
    return ["No photos or videos here", `Put some into ${survey.photos}, and run the command again.`];
  }
  if (filter === "To review" && !$("#search").value) {
    return ["All reviewed", "Export the results, or train a model on them."];
  }
  return ["No photo matches", "Choose another filter, or clear the search."];
}

function draw() {
  if ($("#overview").hidden) return;
  const list = shown();
  const room = $("#tiles").clientWidth;
  columns = Math.max(Math.floor(room / (LEAST_WIDTH + GAP)), 1);
  const width = room / columns - GAP;
  rowHeight = Math.round(0.72 * width) + CAPTION + GAP;
  $("#tiles").style.height = `${Math.ceil(list.length / columns) * rowHeight}px`;
  const first = Math.max(Math.floor(gallery.scrollTop / rowHeight) - 1, 0) * columns;
  const visible = list.slice(first, first + (Math.ceil(gallery.clientHeight / rowHeight) + 3) * columns);
  const wanted = new Set(visible.map((row) => row.id));
  for (const [id, tile] of tiles) {
    if (wanted.has(id)) continue;
    tile.querySelector("img").removeAttribute("src"); // which cancels its download
    tile.remove();
    tiles.delete(id);
  }
  visible.forEach((row, i) => {
    if (!tiles.has(row.id)) tiles.set(row.id, $("#tiles").appendChild(makeTile(row.id)));
    const tile = tiles.get(row.id);
    if (tile.row !== row) fillTile(tile, row);
    tile.place = first + i;
    tile.tabIndex = i === (first ? columns : 0) ? 0 : -1;
    tile.style.cssText = `left:${(tile.place % columns) * (width + GAP) + GAP / 2}px;
      top:${Math.floor(tile.place / columns) * rowHeight + GAP / 2}px;
      width:${width}px; height:${rowHeight - GAP}px`;
  });
  $("#empty").hidden = list.length > 0;
  emptyMessage().forEach((text, i) => setText($("#empty").children[i], text));
}

function focusOn(place) {
  draw();
  const row = shown()[(place = Math.max(Math.min(place, shown().length - 1), 0))];
  const top = Math.floor(place / columns) * rowHeight;
  gallery.scrollTop = Math.min(Math.max(gallery.scrollTop, top + rowHeight - gallery.clientHeight), top);
  draw();
  (tiles.get(row?.id) ?? gallery).focus();
}

/** Scrolls to a photo, or to the top if the filter no longer shows it. */
export const reveal = (id) => focusOn(shown().findIndex((row) => row.id === id));

function choose(name) {
  [filter, isStale, gallery.scrollTop] = [name, true, 0];
  draw();
}

for (const value of Object.keys(FILTERS)) {
  const button = element("button", { value, onclick: () => choose(value) }, value, element("span"));
  $("#filters").append(button);
}
$("#search").oninput = () => choose(filter);
gallery.onscroll = draw;
new ResizeObserver(draw).observe(gallery);
onChange((haveRowsChanged) => {
  isStale ||= haveRowsChanged;
  draw();
});

addEventListener("keydown", (event) => {
  const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns };
  const step = { ...steps, Home: -Infinity, End: Infinity }[event.key];
  if (!step || $("#overview").hidden || event.altKey || event.target.closest("input, dialog")) return;
  event.preventDefault();
  const place = event.target.place;
  focusOn(place === undefined ? Math.ceil(gallery.scrollTop / rowHeight) * columns : place + step);
});
