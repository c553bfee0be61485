// The files that were dropped, and what each of their layers is taken for.
import { $, ask, el, redraw, say } from "../dom.js";
import { onFiles, sendFiles } from "../dropping.js";
import { map, zoomTo } from "../map.js";
import { get, oneAtATime } from "../server.js";
import { isDesigning } from "./designing.js";
import { fitOnce } from "./plan.js";
import { change, edit, open, query, site } from "./site.js";
import { onTab, showTab, tab } from "./tabs.js";

const UNSORTED = "proposal.unsorted";
const COLORS = {
  "site.boundary": "#1b1b1b", "proposal.disturbance": "#d55e00", "proposal.impervious": "#3c4650", "proposal.drives": "#6d5c9e",
  "proposal.trenches": "#8a4b14", "proposal.storm_sewers": "#0072b2", "layers.soils": "#3f7a4a", [UNSORTED]: "#c9a800",
};
const shapes = L.featureGroup();
let roles;
let layers = [];
let readFor;
let chosen;

const idOf = ({ file, name }) => `${file} ${name}`;
const titleOf = ({ file, name }) => name || file;
const colorOf = ({ keys }) => (keys.length ? COLORS[keys.at(-1)] ?? "#009e73" : "#9aa3ab");
const give = (layer, keys) => edit(`changing what ${titleOf(layer)} shows`, { do: "roles", file: layer.file, layer: layer.name, keys });

function menu(layer) {
  const control = el("select", { name: idOf(layer), ariaLabel: `What ${titleOf(layer)} shows` }, el("option", { value: "" }, "Not used"),
    Object.entries(roles).map(([value, words]) => el("option", { value, selected: value === layer.keys[0] }, words)));
  control.onchange = () => give(layer, control.value ? [control.value] : []);
  return control;
}

function row(layer) {
  const swatch = el("i.swatch.line");
  swatch.style.background = layer.shape ? colorOf(layer) : "none";
  const sure = layer.keys.filter((key) => key !== UNSORTED);
  const notes = [layer.holds, ...sure.slice(1).map((key) => `also ${roles[key].toLowerCase()}`)];
  const show = () => {
    chosen = chosen === idOf(layer) ? null : idOf(layer);
    render();
    const bounds = layer.shape && L.geoJSON(layer.shape).getBounds();
    if (chosen && bounds && !map.getBounds().intersects(bounds)) zoomTo(bounds);
  };
  const main = el("div.row", {}, el("button.plain", { name: `show ${idOf(layer)}`, ariaPressed: chosen === idOf(layer), onclick: show },
    swatch, titleOf(layer), el("small", {}, notes.join("; "))), menu(layer));
  return !layer.keys.includes(UNSORTED) ? main : el("div.question", {}, main, el("div.controls", {},
    el("span", {}, sure.length ? "It reaches past the limits, so more ground may be dug." : "It may be work. Choose what it shows, or:"),
    sure.length > 0 && el("button", { onclick: () => give(layer, [...sure, "proposal.trenches"]) }, "It is a trench too"),
    el("button", { onclick: () => give(layer, sure) }, "It adds no work")));
}

function draw() {
  shapes.clearLayers();
  // The largest are drawn first, so that whatever lies on them can be clicked.
  const sized = layers.filter(({ shape }) => shape).map((layer) => [layer, L.geoJSON(layer.shape).getBounds()]);
  const across = (bounds) => bounds.getNorthEast().distanceTo(bounds.getSouthWest());
  for (const [layer] of sized.toSorted((a, b) => across(b[1]) - across(a[1]))) {
    const isChosen = chosen === idOf(layer);
    const style = { color: isChosen ? "#aa3377" : colorOf(layer), weight: isChosen ? 5 : layer.keys.length ? 2.5 : 1, fill: false, className: "layer" };
    const pointToLayer = (_, point) => L.circleMarker(point, { radius: 4 });
    L.geoJSON(layer.shape, { style, pointToLayer, interactive: false }).addTo(shapes);
    L.geoJSON(layer.shape.geometries, { style: { weight: 14, opacity: 0, fill: false }, pointToLayer }).addTo(shapes)
      .bindTooltip(el("span", {}, `${titleOf(layer)}: ${roles[layer.keys[0]] ?? "Not used"}`), { sticky: true })
      .on("click", ({ latlng }) => {
        chosen = idOf(layer);
        render();
        L.popup({ minWidth: 200 }).setLatLng(latlng).setContent(el("label", {}, el("b", {}, titleOf(layer)), menu(layer))).openOn(map);
      });
  }
  const work = sized.filter(([{ keys }]) => keys.some((key) => !key.startsWith("layers.")));
  if (work.length) fitOnce(work.reduce((all, [, bounds]) => all.extend(bounds), L.latLngBounds([])));
}

function render() {
  const files = [...new Set(layers.map(({ file }) => file))].map((file) => layers.filter((layer) => layer.file === file));
  redraw($("#layers"), files.flatMap((own) => [el("h2", {}, own[0].file), ...own.map(row)]));
  draw();
}

const refresh = oneAtATime(async (isStale) => {
  const isShown = site && tab === "files" && !site.part;
  isShown ? shapes.addTo(map) : shapes.remove() && map.closePopup();
  if (!isShown || readFor === site.version) return;
  const { folder, version } = site;
  const read = await get("design/layers", { folder });
  if (isStale()) return;
  [layers, readFor] = [read, version];
  map.closePopup();
  render();
});

async function take(files) {
  if (isDesigning()) return say("Wait for the design, or stop it, and then drop the files again.", "fault");
  const [add, begin] = ["Add to this site", "Start a new site"];
  const drawing = files.find(({ name }) => /\.dxf$/i.test(name)) ?? files[0];
  const name = el("input", { value: drawing.name.replace(/\.[^.]*$/, ""), maxLength: 100, onfocus: () => name.select() });
  const body = [el("p", {}, files.map((file) => file.name).join(", ")),
    site && el("p.lead.quiet", {}, "A file with the name of one that is here already takes its place, and is matched afresh."),
    el("label.field.lead", {}, "Name of the new site", name)];
  const choice = await ask(files.length > 1 ? `${files.length} files` : "One file", body, ...(site ? [add, begin] : [begin]));
  if (!choice) return;
  say("Reading the files…", "working");
  if (choice === add) await change("adding files", () => sendFiles("design/add", files, query()));
  else await open(await sendFiles("design/new", files, { site: name.value }));
  $("#message").hidden = true;
  showTab("files");
}

export function startLayers(start) {
  roles = start.roles;
  $("#upload").onclick = $("#drop button").onclick = () => $("#file").click();
  onFiles(start.most_upload_bytes, take);
  onTab(refresh);
}
