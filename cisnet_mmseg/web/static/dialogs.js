// Training and exporting.

import { $, count, element, notify, setText } from "./dom.js";
import { ask, onChange, refresh, rows, survey } from "./survey.js";

const FILES = { table: "the table", coco: "COCO", megadetector: "MegaDetector" };
let refusal = "";
let isAsking = false;

function drawTraining() {
  const { state, progress, outcome, kept, verdict, rows: table, folder, in_use: isInUse, error } = survey.training;
  const [isRunning, isDone] = [state === "running", state === "done"];
  const percent = `${Math.round(100 * (progress ?? 0))}%`;
  setText($("#open-train"), isRunning ? `Training… ${percent}` : "Train");
  if (!$("#train").open) return;

  const reviewed = [...rows.values()].filter((row) => row.review && !row.error);
  const objects = reviewed.filter((row) => row.box).length;
  let text = `You have reviewed ${count(objects, "photo")} with an object, and ${count(reviewed.length - objects, "empty photo")}.`;
  if (objects < 15) text += " It works best from about 15 with an object.";
  setText($("#train-counts"), objects ? text : "Accept or correct some photos with an object first. About 15 are enough.");

  $("#train-running").hidden = !isRunning && !isAsking;
  if (isRunning && progress) $("#train progress").value = progress;
  else $("#train progress").removeAttribute("value");
  const doing = isRunning && progress ? `Training, ${percent}.` : "Getting ready…";
  setText($("#train-running p"), `${doing} You can close this and go on reviewing.`);

  $("#train-result").hidden = !isDone || isAsking;
  if (isDone) {
    const lines = table.map((cells) => element("tr", {}, ...cells.map((x) => element("td", {}, x))));
    $("#train tbody").replaceChildren(...lines);
    $("#train table").hidden = !lines.length;
    setText($("#verdict"), verdict);
    setText($("#train-folder"), kept ? `The model is in ${folder}${isInUse ? ", and is in use." : "."}` : "");
  }
  notify($("#train .notice"), refusal || (isAsking ? "" : error));
  const isOnOffer = isDone && kept && !isInUse && !isAsking;
  const isAdvised = isOnOffer && outcome === "helped";
  Object.assign($("#use"), { hidden: !isOnOffer, className: isAdvised ? "primary" : "" });
  Object.assign($("#start"), { hidden: isRunning, disabled: !objects || isAsking, className: isAdvised ? "" : "primary" });
  setText($("#start"), isDone ? "Train again" : "Train");
  $("#cancel").hidden = !isRunning;
}

for (const action of ["start", "cancel", "use"]) {
  $(`#${action}`).onclick = async () => {
    [refusal, isAsking] = ["", action === "start"];
    drawTraining();
    await ask(`training/${action}`, {}).catch((error) => (refusal = error.message));
    await refresh();
    isAsking = false;
    drawTraining();
    if (action === "use" && !refusal) $("#train").close();
  };
}

$("#write").onclick = async () => {
  const formats = [...document.querySelectorAll("#export [value]:checked")].map((box) => box.value);
  $("#write").disabled = true;
  $("#downloads").replaceChildren();
  notify($("#export .notice"), "");
  setText($("#exported"), "Exporting…");
  try {
    const { folder, files, count: total, missing } = await ask("export", formats);
    const lacking = missing ? ` The table’s error column says what is wrong with ${missing} of them.` : "";
    setText($("#exported"), `The results of ${count(total, "file")} are in ${folder}.${lacking}`);
    for (const kind of files.filter((name) => name in FILES)) {
      $("#downloads").append(element("a", { href: `api/export/${kind}` }, `Download ${FILES[kind]}`));
    }
  } catch (error) {
    setText($("#exported"), "");
    notify($("#export .notice"), error.message);
  }
  $("#write").disabled = false;
};

$("#open-train").onclick = () => {
  refusal = "";
  $("#train").showModal();
  drawTraining();
};
$("#open-export").onclick = () => $("#export").showModal();
for (const button of document.querySelectorAll("[data-help]")) button.onclick = () => $("#help").showModal();
onChange(drawTraining);
