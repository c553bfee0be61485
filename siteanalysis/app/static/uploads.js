// A file of shapes, dropped or chosen: what each part of it shows, and whether it replaces the drawing.
import { $, ask, el, say } from "./dom.js";
import { draft, turn } from "./draft.js";
import { datasetsIn, onFiles, sendFiles } from "./dropping.js";
import { zoomTo } from "./map.js";
import { KINDS, boundsOf } from "./shapes.js";
import { addShapes } from "./tools.js";

const [ADD, REPLACE] = ["Add to the drawing", "Replace the drawing"];

async function upload(dataset) {
  const [{ name }] = dataset;
  const askedOn = turn;
  say(`Reading ${name}…`, "working");
  const parts = await sendFiles("upload_layers", dataset);
  $("#message").hidden = true;
  const selects = parts.map((part) => el("select", {}, el("option", { value: "" }, "Leave out"),
    Object.entries(KINDS).map(([value, words]) => el("option", { value, selected: value === part.kind }, words))));
  const rows = parts.map((part, i) => el("label.row", {}, el("span", {}, part.name || name, part.note && el("small", {}, part.note)), selects[i]));
  const count = draft.shapes.length;
  const already = count > 0 && el("p.lead", {}, `${count > 1 ? `${count} shapes are` : "One shape is"} drawn already. Does this file replace the drawing, or add to it?`);
  const fault = el("p.refusal");
  let choice, read;
  while (!read) {
    choice = await ask(`What does ${name} show?`, [el("div.list", {}, rows), already, fault], ...(count ? [REPLACE, ADD] : [ADD]));
    if (!choice) return;
    const roles = parts.map((part, i) => [part.name, selects[i].value]).filter(([, kind]) => kind);
    read = await sendFiles("upload_shapes", dataset, { layers: JSON.stringify(roles) })
      .catch((refusal) => void (fault.textContent = refusal.message));
  }
  if (turn !== askedOn) return;
  const { shapes, notes } = read;
  const kept = choice === ADD ? draft.shapes : [];
  const what = `${shapes.length} ${shapes.length > 1 ? "shapes" : "shape"} from ${name}`;
  zoomTo(boundsOf([...kept, ...shapes]));
  say([choice === ADD ? `Added ${what}.` : `Replaced the drawing with ${what}.`, ...notes], notes.length ? "lasting" : "note");
  addShapes(choice === ADD ? `adding ${name}` : `replacing the drawing with ${name}`, shapes, kept);
}

export function startUploads(study) {
  $("#upload").onclick = () => $("#file").click();
  onFiles(study.most_upload_bytes, async (files) => {
    for (const dataset of datasetsIn(files)) await upload(dataset);
  });
}
