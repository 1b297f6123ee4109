// The photo and its mask, with zoom and pan. It turns the pointer's movements into edits.

import { $, setAttributes } from "./dom.js";

const stage = $("#stage");
const size = { width: 1, height: 1 };
const view = { x: 0, y: 0, scale: 1 };
let tool = "add";
let gesture = null;
let corner = null; // the first corner of a box that is drawn with the keyboard
let send = () => {};

/** The handler gets each edit, in the photo's pixels. */
export const onEdit = (handler) => (send = handler);

const middle = () => [stage.clientWidth / 2, stage.clientHeight / 2];
const inPhoto = ([x, y]) => [(x - view.x) / view.scale, (y - view.y) / view.scale];
const radius = () => $("#radius").valueAsNumber;
const isBrush = () => tool === "brush" || tool === "eraser";

function onStage(event) {
  const { left, top } = stage.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

/** Keeps some of the photo under the middle of the stage, so that it cannot be lost. */
function moveTo(x, y, scale) {
  const [cx, cy] = middle();
  view.scale = scale;
  view.x = Math.min(Math.max(x, cx - size.width * scale + 1), cx);
  view.y = Math.min(Math.max(y, cy - size.height * scale + 1), cy);
  $("#scene").setAttribute("transform", `translate(${view.x} ${view.y}) scale(${scale})`);
}

const scaleFor = ({ width, height }) => Math.min(stage.clientWidth / width, stage.clientHeight / height);

function frame(box, share) {
  const scale = Math.max(Math.min(share * scaleFor(box), 8), scaleFor(size));
  const [cx, cy] = middle();
  moveTo(cx - (box.x + box.width / 2) * scale, cy - (box.y + box.height / 2) * scale, scale);
}

export const fit = () => frame({ x: 0, y: 0, ...size }, 1);

export function fitObject() {
  const box = $("#mask").getBBox();
  if (box.width && box.height) frame(box, 0.7);
}

export function zoom(factor, [x, y] = middle()) {
  const least = scaleFor(size);
  const scale = Math.min(Math.max(view.scale * factor, least), Math.max(least, 32));
  if (scale === least) return fit();
  moveTo(x - ((x - view.x) * scale) / view.scale, y - ((y - view.y) * scale) / view.scale, scale);
}

export function pan(dx, dy) {
  moveTo(view.x - dx, view.y - dy, view.scale);
  const [x, y] = middle();
  $("#cross").setAttribute("d", `M${x - 12} ${y}h24M${x} ${y - 12}v24`);
  if (corner) drawDraft([corner, inPhoto(middle())]);
}

export function showPhoto(source, width, height) {
  Object.assign(size, { width, height });
  setAttributes($("#photo"), { href: source, width, height });
  $("#cross").removeAttribute("d");
  gesture = corner = null;
  fit();
}

export function showMask(outline) {
  $("#mask").setAttribute("d", outline);
  if (!gesture) $("#draft").removeAttribute("d");
}

export function toggleMask(isHidden = !stage.classList.contains("bare")) {
  $("#hide").ariaPressed = stage.classList.toggle("bare", isHidden);
}

export function chooseTool(name) {
  [tool, corner] = [name, null];
  $("#draft").removeAttribute("d");
  $("#ring").setAttribute("r", 0);
  for (const button of document.querySelectorAll("[data-tool]")) {
    button.ariaPressed = button.dataset.tool === name;
  }
}

function drawDraft(points) {
  const [[x0, y0], [x1, y1]] = [points[0], points.at(-1)];
  const d = tool === "box" ? `M${x0} ${y0}H${x1}V${y1}H${x0}Z` : `M${points.join(" ")}h0`;
  setAttributes($("#draft"), { d, "stroke-width": (tool === "box" ? 2 : 2 * radius()) / view.scale });
}

function apply(points, removes) {
  const positive = !removes && tool !== "remove" && tool !== "eraser";
  const [x, y] = points[0];
  if (isBrush()) {
    send({ action: "paint", points, positive, radius: radius() / view.scale });
  } else if (tool === "box" && points.length > 1) {
    send({ action: "box", points: [points[0], points.at(-1)] });
  } else if ((tool !== "box" || removes) && x >= 0 && y >= 0 && x < size.width && y < size.height) {
    send({ action: "click", points: [[x, y]], positive });
  }
}

/** Uses the tool at the middle of the stage. */
export function useToolByKey() {
  pan(0, 0);
  const point = inPhoto(middle());
  if (tool === "box" && !corner) return drawDraft([(corner = point)]);
  apply(corner ? [corner, point] : [point], false);
  corner = null;
}

stage.onpointerdown = (event) => {
  stage.setPointerCapture(event.pointerId);
  const at = onStage(event);
  const onlyPans = event.shiftKey || event.button === 1;
  const draws = !onlyPans && (isBrush() || tool === "box");
  gesture = { at, last: at, onlyPans, draws, removes: event.button === 2, points: [inPhoto(at)] };
};

stage.onpointermove = (event) => {
  const at = onStage(event);
  setAttributes($("#ring"), { cx: at[0], cy: at[1], r: isBrush() ? radius() : 0 });
  if (!gesture) return;
  gesture.hasMoved ||= Math.hypot(at[0] - gesture.at[0], at[1] - gesture.at[1]) > 4;
  if (!gesture.hasMoved) return;
  if (gesture.draws) {
    gesture.points.push(inPhoto(at));
    drawDraft(gesture.points);
  } else {
    moveTo(view.x + at[0] - gesture.last[0], view.y + at[1] - gesture.last[1], view.scale);
  }
  gesture.last = at;
};

stage.onpointerup = () => {
  const done = gesture;
  gesture = null;
  if (done && (done.draws || !(done.hasMoved || done.onlyPans))) apply(done.points, done.removes);
};

stage.onpointercancel = () => (gesture = null);
stage.onpointerleave = () => $("#ring").setAttribute("r", 0);
stage.oncontextmenu = (event) => event.preventDefault();
stage.addEventListener("wheel", (event) => {
  event.preventDefault();
  zoom(Math.exp(-event.deltaY * (event.deltaMode || event.ctrlKey ? 0.02 : 0.002)), onStage(event));
}, { passive: false });
addEventListener("resize", () => stage.clientWidth && fit());
chooseTool(tool);
