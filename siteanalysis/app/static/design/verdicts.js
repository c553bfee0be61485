// The verdict and the peaks, which stay in view, and each standard.
import { $, el, redraw } from "../dom.js";
import { waitsForDesign } from "./asking.js";
import { choosePart, onSite, site } from "./site.js";
import { showTab } from "./tabs.js";

const cfs = (value) => value.toFixed(value < 10 ? 2 : 1);

export const findingRow = (found, ...more) => el("div.finding", {},
  el("span.head", {}, el("cite", {}, found.section), el("b", {}, found.title), el(`span.chip.${found.tone}`, {}, found.word)),
  found.statement && el("p", {}, found.statement),
  found.notes && el("p.quiet", {}, found.notes),
  found.for_reviewer && el("p.quiet", {}, `For the reviewer: ${found.for_reviewer}`), more);

function verdict({ permits, headline, questions }) {
  const count = questions.filter((each) => !waitsForDesign(each)).length;
  const toCheck = async () => {
    await choosePart("");
    showTab("check");
  };
  return [
    el(`section.${headline.tone}`, {},
      el("h2", {}, "Standards: ", el("strong", {}, headline.words)),
      el("p", {}, headline.because, el("button.link", { name: "why", onclick: toCheck }, count ? `${count} to answer` : "See each"))),
    el("div", {}, permits.map(({ name, status, words, because }) => el(`h2.permits.${status}`, { title: because }, `${name}: `, el("b", {}, words)))),
  ];
}

const peaksTable = (peaks) => el("table", {},
  el("tr", {}, el("th", {}, "Peak cfs, now → after"), peaks[0].storms.map(([years]) => el("th", {}, `${years}-yr`))),
  peaks.map(({ name, storms }) => el("tr", {},
    el("th", {}, el("button.link", { name, onclick: () => choosePart(`outlet:${name}`) }, name)),
    storms.map(([, now, after, rises]) => el(rises ? "td.rises" : "td", {}, `${cfs(now)} ${rises ? "↗" : "→"} ${cfs(after)}`)))));

function render() {
  const check = site?.check;
  const fault = site?.fault && el("section.fault", {}, el("h2", {}, el("strong", {}, "No answer yet")), el("p", {}, site.fault));
  redraw($("#verdict"), check ? verdict(check) : [fault]);
  redraw($("#peaks"), [check?.peaks.length > 0 && peaksTable(check.peaks)]);
  const permits = check?.permits.map(({ name, status, words, because, exemption }) => ({ title: name, tone: status, word: words, statement: because, notes: exemption }));
  const groups = [["Standards", check?.standards], ["Permits", permits], ["Other permits", check?.other_permits.map((each) => ({ ...each, section: "" }))]];
  redraw($("#standards"), groups.flatMap(([heading, rows]) => (rows?.length ? [el("h2", {}, heading), ...rows.map((row) => findingRow(row))] : [])));
  $("#warnings ul").replaceChildren(...(check?.warnings ?? []).map((words) => el("li", {}, words)));
  $("#warnings").hidden = !check?.warnings.length;
}

export const startVerdicts = () => onSite(render);
