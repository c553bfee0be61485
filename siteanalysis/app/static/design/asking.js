// The questions that are still open, each with what answers it.
import { $, ask, el } from "../dom.js";
import { catalog, fieldRow, setKey } from "./fields.js";
import { edit, onSite, site } from "./site.js";
import { showTab } from "./tabs.js";

const LININGS = { grass_mixture: "Mixed grass", bluegrass: "Bluegrass", red_fescue: "Red fescue", annuals: "Annual grasses", bare: "Bare soil", riprap: "Riprap" };
const SIZES = {
  bottom_width_ft: "Bed width, ft", side_slope: "Sides, ft across to 1 up", depth_ft: "Depth, ft", slope_pct: "Slope, %",
  length_ft: "Length, ft", manning_n: "Manning's n", d50_in: "Stone size, in",
};
const asked = new Map();

export const waitsForDesign = (question) => question.is_for_design && !site.is_designed;

async function describe(outlet) {
  const boxes = Object.keys(SIZES).map((name) => el("input", { name, type: "number", min: 0, step: "any", required: true }));
  const rows = boxes.map((box) => el("label.row", {}, el("span", {}, SIZES[box.name]), box));
  const lining = el("select", {}, Object.entries(LININGS).map(([value, words]) => el("option", { value }, words)));
  lining.onchange = () => (rows.at(-1).hidden = boxes.at(-1).disabled = lining.value !== "riprap");
  lining.onchange();
  const lead = el("p", {}, "The ditch or waterway that its water goes down beyond the site, as you found it.");
  if (!(await ask(`Below ${outlet}`, [lead, el("label.row", {}, el("span", {}, "Lining"), lining), ...rows], "Add it"))) return;
  const sizes = Object.fromEntries(boxes.filter((box) => !box.disabled).map((box) => [box.name, box.valueAsNumber]));
  await edit(`describing the waterway below ${outlet}`, { do: "describe", outlet, lining: lining.value, sizes });
}

function answers(key, isAlone) {
  const { choices, label } = catalog[key];
  if (!choices || !isAlone) return fieldRow(key).element;
  // The second click of a double one would land on the next question, as it slides up.
  return el("div.controls", { ariaLabel: label }, choices.map(([value, words]) => el("button", { onclick: ({ detail }) => detail < 2 && setKey(key, value) }, words)));
}

function question({ code, words, fields, is_of_layers, keys }, outlets) {
  const ways = code === "outlet_reaches"
    ? el("div.controls", {}, outlets.map((name) => el("button", { onclick: () => describe(name) }, `Describe what is below ${name}`)))
    : is_of_layers ? el("button.link", { onclick: () => showTab("files") }, "Go to the files and their layers")
      : !fields.length && el("p.quiet", {}, keys.some((key) => /^(pond|reach)\./.test(key)) ? "Choose that part on the map, to change its figures."
        : `Design it, or give ${keys.join(" or ")} in the site file.`);
  return el("div.question", {}, el("fieldset", {}, el("legend", {}, words), fields.map((key) => answers(key, fields.length === 1)), ways));
}

function render() {
  const outlets = site?.check?.peaks.map(({ name }) => name) ?? [];
  const open = new Map((site?.check?.questions ?? []).map((each) => [JSON.stringify([site.shown, each, outlets]), each]));
  for (const [key, element] of asked) {
    if (!open.has(key)) asked.delete(key) && element.remove();
  }
  for (const [key, each] of open) {
    if (!asked.has(key)) $(waitsForDesign(each) ? "#for-design > div" : "#questions > div").append(asked.set(key, question(each, outlets)).get(key));
  }
  const later = [...open.values()].filter(waitsForDesign).length;
  $("#questions").hidden = open.size === later;
  $("#for-design").hidden = !later;
  $("#for-design summary").textContent = `Questions that a design will take up (${later})`;
}

export const startAsking = () => onSite(render);
