// The verdict and the findings, asked for again after each change.
import { stampOf } from "./answers.js";
import { $, el, redraw } from "./dom.js";
import { change, draft, onChange, toSend } from "./draft.js";
import { cased, label, latLngOf, map, zoomTo } from "./map.js";
import { placed } from "./placing.js";
import { showQuestions } from "./questions.js";
import { Refusal, oneAtATime, post } from "./server.js";
import { markFaulty } from "./shapes.js";

const marks = L.featureGroup().addTo(map);
const zones = L.layerGroup().addTo(map);
let judged = null;
let fault = null;
let lit = null;
const unfolded = new Set();

function mark() {
  marks.clearLayers();
  zones.clearLayers();
  if (fault?.at) L.circleMarker(latLngOf(fault.at), { radius: 13, className: "fault", interactive: false, pane: "cause" }).addTo(marks);
  if (judged?.protective_area) {
    L.geoJSON(judged.protective_area.shape, { className: "protective", interactive: false }).addTo(zones).bringToBack();
    label(judged.protective_area.at, "protective", "Protective area").addTo(zones);
  }
  const cause = judged?.causes[lit];
  if (cause) cased(cause, { color: "#aa3377", weight: 4, fillOpacity: 0.45, className: "cause", pane: "cause" }).addTo(marks);
}

function light(section) {
  lit = lit === section ? null : section;
  render();
  const bounds = marks.getBounds();
  if (lit && bounds.isValid() && !map.getBounds().contains(bounds)) zoomTo(bounds);
}

const finding = (found) => el("button.finding", { name: found.id, ariaPressed: found.id === lit, onclick: () => light(found.id) },
  el("span.head", {}, el("cite", {}, found.section), el("b", {}, found.title), el(`span.chip.${found.tone}`, {}, found.word)),
  el("span", {}, found.statement),
  found.margin && el("span.margin", {}, found.margin),
  found.notes && el("span.quiet", {}, found.notes));

const verdict = ({ name, status, words, because, reasons, exemption }) => el(`section.${status}`, {},
  el("h2", {}, el("span", {}, `${name}: `), el("strong", {}, words)),
  el("p", {}, because, status === "required" && reasons.length > 1 && ` It meets ${reasons.length} triggers:`,
    reasons.map(([section, title]) => el("button.link", { name: `why ${section}`, onclick: () => light(section) }, reasons.length > 1 ? title : "Show"))),
  exemption && el("p", {}, exemption));

const othersLine = () => el("p.others", {}, el("b", {}, "Other authorities. "), judged.others_headline,
  el("button.link", { name: "others", onclick: () => $("#others button").focus() }, "Whom to ask"));

const noAnswer = () => el("section.fault", {}, el("h2", {}, el("strong", {}, "No answer yet")), el("p", {}, fault.refused),
  fault.isAboutKept && el("div.controls", {},
    el("button", { onclick: () => change("keeping the rest of the saved file", { keptStamp: stampOf(draft) }) }, "They still belong"),
    el("button", { onclick: () => change("leaving out the rest of the saved file", { source: null, name: "" }) }, "Go on without them")));

function findingsIn(groups, folded) {
  const shown = (folds) => groups.flatMap(([heading, group]) => {
    const own = group.filter((each) => each.folds === folds);
    const isHeaded = groups.length > 1 ? own.length > 0 : !folds;
    return [isHeaded && el("h2", {}, heading), ...own.map(finding)];
  });
  const count = groups.flatMap(([, group]) => group).filter((each) => each.folds).length;
  const fold = el("details", { open: unfolded.has(folded), ontoggle: () => unfolded[fold.open ? "add" : "delete"](folded) },
    el("summary", {}, `${folded} (${count})`), shown(true));
  return [...shown(false), count > 0 && fold];
}

function render() {
  redraw($("#verdict"), fault ? [noAnswer()] : judged ? [judged.permits.map(verdict), judged.others_headline && othersLine()] : []);
  $("#remarks").replaceChildren(...(judged?.remarks ?? []).map((words) => el("p", {}, words)));
  redraw($("#findings"), findingsIn(judged?.findings ?? [], "Sections that do not apply"));
  redraw($("#others"), findingsIn(judged ? [["Other permits", judged.other_permits]] : [], "Those that the maps show no sign of"));
  $("#warnings ul").replaceChildren(...(judged?.warnings ?? []).map((words) => el("li", {}, words)));
  $("#warnings").hidden = !judged?.warnings.length;
  showQuestions("#questions", judged?.questions ?? []);
  showQuestions("#other-questions", judged?.other_questions ?? []);
  markFaulty(fault?.shapeId ?? null);
  mark();
}

let judgedDraft = null;

const judge = oneAtATime(async () => {
  let held = draft;
  if (held === judgedDraft) return;
  try {
    held = await placed();
    [judged, fault] = [await post("findings", toSend(held)), null];
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    [judged, fault] = [null, { ...error.details, shapeId: held.shapes[error.details.shape]?.id }];
  }
  judgedDraft = held;
  render();
  document.body.ariaBusy = held !== draft;
});

export function judgeAgain() {
  judgedDraft = null;
  judge();
}

export function startFindings() {
  Object.assign(map.createPane("cause").style, { zIndex: 450, pointerEvents: "none" });
  onChange(() => {
    // Until the new answer is here, the old one is dimmed.
    document.body.ariaBusy = judgedDraft !== draft;
    document.body.dataset.stage = draft.shapes.length ? "drawn" : draft.parcel_ids.length ? "chosen" : "empty";
    judge();
  });
}
