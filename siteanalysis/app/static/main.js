// Starts each part of the page.
import { startAnswers } from "./answers.js";
import { $ } from "./dom.js";
import { nextRedo, nextUndo, onChange, redo, restore, undo } from "./draft.js";
import { calibrate } from "./feet.js";
import { begin, mayLeave, open, startFiles } from "./files.js";
import { startFindings } from "./findings.js";
import { startMap } from "./map.js";
import { startParcels } from "./parcels.js";
import { startQuestions } from "./questions.js";
import { startRecording } from "./recording.js";
import { get } from "./server.js";
import { choose, remove, startShapes } from "./shapes.js";
import { startStorage } from "./storage.js";
import { isSketching, keyWhileDrawing, startTools, takeBackPoint } from "./tools.js";
import { startUploads } from "./uploads.js";

function showSteps() {
  for (const [verb, words, keys] of [["Undo", isSketching() ? "the last point" : nextUndo(), "Ctrl+Z"], ["Redo", nextRedo(), "Ctrl+Y"]]) {
    Object.assign($(`#${verb.toLowerCase()}`), { disabled: !words, title: `${verb} ${words ?? ""} (${keys})` });
  }
}

addEventListener("keydown", (event) => {
  const key = event.key?.toLowerCase();
  const isStep = (event.ctrlKey || event.metaKey) && ["y", "z"].includes(key);
  // The search box has the focus after a reload, and nothing of its own to undo.
  const isIdle = isStep && event.target.matches("#search input:placeholder-shown");
  if (event.target.closest("input, select, dialog") && !isIdle) return;
  if (isIdle) event.preventDefault();
  if (keyWhileDrawing(event)) event.preventDefault();
  else if (isStep) (key === "y" || event.shiftKey ? redo : undo)();
  else if (["delete", "backspace"].includes(key)) remove();
  else if (key === "escape") choose(null);
});

const study = await get("study");
document.title = `${study.name}: permit counter`;
$("#study-name").textContent = study.name;
$("#invented").hidden = !study.invented;
$("#notices").textContent = study.notices.join(" ");
$("#undo").onclick = () => takeBackPoint() || undo();
$("#redo").onclick = redo;
onChange(showSteps);
for (const start of [startStorage, startAnswers, calibrate, startMap, startShapes]) start(study);
startTools(showSteps);
startParcels(async (parcel_ids) => (await mayLeave()) && begin({ parcel_ids }));
for (const start of [startQuestions, startFindings, startFiles, startUploads, startRecording]) start(study);
restore();
const folder = new URLSearchParams(location.search).get("folder");
if (folder) {
  history.replaceState(null, "", "/");
  await open(folder);
}
