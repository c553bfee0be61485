// Starts each part of the design view.
import { $, askForSaved, el } from "../dom.js";
import { get } from "../server.js";
import { startStorage } from "../storage.js";
import { startAsking } from "./asking.js";
import { isDesigning, startDesigning } from "./designing.js";
import { startDiagram } from "./diagram.js";
import { startFields } from "./fields.js";
import { startLayers } from "./layers.js";
import { startPapers } from "./papers.js";
import { startPart } from "./part.js";
import { startPlan } from "./plan.js";
import { nextRedo, nextUndo, onSite, open, redo, site, undo } from "./site.js";
import { startSteering } from "./steering.js";
import { startTabs } from "./tabs.js";
import { startVerdicts } from "./verdicts.js";

function showHeading() {
  document.body.dataset.stage = site ? "open" : "empty";
  document.title = site ? `${site.name}: site design` : "Site design";
  $("#site-name").textContent = site?.name ?? "Site design";
  $("#invented").hidden = !site?.is_invented;
  $("#saved-as").replaceChildren(...(site ? ["Each change is saved in", el("b", {}, `sites/${site.shown}`)] : []));
  for (const [verb, words, keys] of [["Undo", nextUndo(), "Ctrl+Z"], ["Redo", nextRedo(), "Ctrl+Y"]]) {
    Object.assign($(`#${verb.toLowerCase()}`), { disabled: !words, title: `${verb} ${words ?? ""} (${keys})` });
  }
}

addEventListener("keydown", (event) => {
  const key = event.key?.toLowerCase();
  if (event.target.closest("input, textarea, dialog") || isDesigning() || !(event.ctrlKey || event.metaKey)) return;
  if (["y", "z"].includes(key)) (key === "y" || event.shiftKey ? redo : undo)();
});

const start = await get("design/start");
$("#counter").hidden = !start.has_counter;
$("#counter").onclick = () => location.assign(site ? `/?${new URLSearchParams({ folder: site.folder })}` : "/");
$("#new").onclick = () => open(null);
$("#open").onclick = async () => {
  const folder = await askForSaved(await get("design/saved"));
  if (folder) await open(folder);
};
$("#undo").onclick = undo;
$("#redo").onclick = redo;
onSite(showHeading);
for (const each of [startStorage, startTabs, startFields, startVerdicts, startAsking, startPart, startDiagram, startPlan, startLayers, startSteering, startPapers, startDesigning]) each(start);
await open(new URLSearchParams(location.search).get("folder"));
