// The verdict and the findings, asked for again after each change.
import { $, el, redraw } from "./dom.js";
import { draft, onChange } from "./draft.js";
import { cased, latLngOf, map, zoomTo } from "./map.js";
import { showQuestions } from "./questions.js";
import { Refusal, oneAtATime, post } from "./server.js";
import { markFaulty } from "./shapes.js";

const marks = L.featureGroup().addTo(map);
let judged = null;
let fault = null;
let lit = null;

function mark() {
  marks.clearLayers();
  if (fault?.at) L.circleMarker(latLngOf(fault.at), { radius: 13, className: "fault", interactive: false, pane: "cause" }).addTo(marks);
  const cause = judged?.causes[lit];
  if (cause) cased(cause, { color: "#aa3377", weight: 4, fillOpacity: 0.45, className: "cause", pane: "cause" }).addTo(marks);
}

function light(section) {
  lit = lit === section ? null : section;
  render();
  const bounds = marks.getBounds();
  if (lit && bounds.isValid() && !map.getBounds().contains(bounds)) zoomTo(bounds);
}

const finding = (found) => el("button.finding", { name: found.section, ariaPressed: found.section === lit, onclick: () => light(found.section) },
  el("span.head", {}, el("cite", {}, found.section), el("b", {}, found.title), el(`span.chip.${found.tone}`, {}, found.word)),
  el("span", {}, found.statement),
  found.margin && el("span.margin", {}, found.margin),
  found.notes && el("span.quiet", {}, found.notes));

const verdict = ({ name, status, words, reasons }) => el(`section.${status}`, {},
  el("span", {}, name), el("strong", {}, words),
  reasons.map(([section, title]) => el("button.link", { name: `why ${section}`, onclick: () => light(section) }, title)));

function render() {
  redraw($("#verdict"), fault ? [el("section.fault", {}, el("strong", {}, "No answer yet"), el("span", {}, fault.refused))]
    : [...(judged?.permits.map(verdict) ?? []), ...(judged?.remarks.map((words) => el("p.quiet", {}, words)) ?? [])]);
  redraw($("#findings"), judged?.findings.map(([heading, group]) => [el("h2", {}, heading), ...group.map(finding)]) ?? []);
  $("#warnings ul").replaceChildren(...(judged?.warnings ?? []).map((words) => el("li", {}, words)));
  $("#warnings").hidden = !judged?.warnings.length;
  showQuestions(judged?.questions ?? []);
  markFaulty(fault?.shape ?? null);
  mark();
}

const judge = oneAtATime(async (isStale) => {
  try {
    [judged, fault] = [await post("findings", draft), null];
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    [judged, fault] = [null, error.details];
  }
  render();
  document.body.ariaBusy = isStale();
});

export function startFindings() {
  Object.assign(map.createPane("cause").style, { zIndex: 450, pointerEvents: "none" });
  onChange(() => {
    // Until the new answer is here, the old one is dimmed.
    document.body.ariaBusy = true;
    document.body.dataset.stage = draft.shapes.length || draft.source ? "drawn" : draft.parcel_ids.length ? "chosen" : "empty";
    judge();
  });
}
