// The chosen part: its sizes, which can be changed, and its numbers, hydrographs and section.
import { $, el, redraw } from "../dom.js";
import { chart } from "./charts.js";
import { typedIn } from "./fields.js";
import { choosePart, edit, onSite, site } from "./site.js";

// The boxes are made again only for another part, so that a reply does not take the focus.
let boxesFor;
let shows = [];
let years;

function sizeBox({ name }, { title, outlet }, { key, label }) {
  const box = el("input", { type: "number", step: "any", ariaLabel: `${title} ${label}`.trim() });
  const words = `changing ${title ? `the ${title.toLowerCase()} of ` : ""}${name}`;
  shows.push(typedIn(box, (text) => (text ? edit(words, { do: "resize", name, outlet, key, value: Number(text) }) : render())));
  return el("label", {}, label, box);
}

function showSizes(part) {
  const shape = JSON.stringify([site.folder, part.id, part.sizes.map(({ title, fields }) => [title, fields.map(({ key }) => key)])]);
  if (shape !== boxesFor) {
    [boxesFor, shows] = [shape, []];
    $("#details").scrollTop = 0;
    $("#sizes").replaceChildren(...part.sizes.map((group) =>
      el("fieldset", {}, el("legend", {}, group.title || "Its figures"), group.fields.map((field) => sizeBox(part, group, field)))));
  }
  part.sizes.flatMap(({ fields }) => fields).forEach(({ value }, i) => shows[i](value));
}

function render() {
  const part = site?.part;
  if (!part) return;
  redraw($("#part header"), [
    el("h3", {}, part.name, el("small", {}, part.what)),
    el("button.close", { name: "close", ariaLabel: `Close ${part.name}`, onclick: () => choosePart("") }, "×")]);
  showSizes(part);
  const storms = Object.keys(part.charts[0].storms);
  if (!storms.includes(years)) years = storms.at(-1);
  const stormButton = (each) => el("button", { name: each, ariaPressed: each === years, onclick: () => (years = each) && render() }, `${each}-year`);
  redraw($("#figures"), [
    el("table", {}, part.table.map((row, r) => el("tr", {}, row.map((cell, c) => el(r && c ? "td" : "th", {}, cell))))),
    el("div.controls", {}, storms.map(stormButton)),
    part.charts.map((each) => chart({ ...each, series: each.storms[years] })),
    part.sections.map(chart),
    el("dl", {}, part.facts.flatMap(([heading, words]) => [el("dt", {}, heading), el("dd", {}, words)])),
  ]);
}

export const startPart = () => onSite(render);
