// Putting the saved proposal in the permit record.
import { $, ask, el, say } from "./dom.js";
import { draft, isSaved, onChange } from "./draft.js";
import { save } from "./files.js";
import { judgeAgain } from "./findings.js";
import { refreshCards } from "./parcels.js";
import { post } from "./server.js";

const STATUSES = { approved: "Approved", built: "Built", withdrawn: "Withdrawn" };

function readAgain() {
  refreshCards();
  judgeAgain();
}

async function record() {
  if (!isSaved() && !(await save())) return;
  const { name, source } = draft;
  const status = el("select", {}, el("option", { value: "" }, "Approved, unless it is on record as built"),
    Object.entries(STATUSES).map(([value, words]) => el("option", { value }, words)));
  const [permit, date] = [el("input", { maxLength: 40 }), el("input", { type: "date" })];
  const fields = [["It is", status], ["Permit number, if any", permit], ["Date, if not today", date]];
  if (!(await ask(`Record the paving of “${name}”`, fields.map((field) => el("label.field", {}, field)), "Record"))) return;
  say("Recording…", "working");
  const { words } = await post("record", source, { status: status.value, permit: permit.value, date: date.value });
  say(words, "lasting");
  readAgain();
}

export function startRecording() {
  $("#record button").onclick = record;
  onChange(() => ($("#record").hidden = !draft.shapes.length));
  // The record may have been changed in another tab, or in a spreadsheet.
  addEventListener("focus", readAgain);
}
