// Saving, opening and downloads.
import { setAside } from "./answers.js";
import { $, ask, askForSaved, el, say } from "./dom.js";
import { draft, hasUnsavedWork, isSaved, markSaved, onChange, start, toSend, turn } from "./draft.js";
import { zoomTo } from "./map.js";
import { placed } from "./placing.js";
import { labelOf } from "./questions.js";
import { download, get, post } from "./server.js";
import { boundsOf, choose } from "./shapes.js";
import { isSketching, use } from "./tools.js";

export async function mayLeave() {
  if (!hasUnsavedWork()) return true;
  const discard = "Discard it";
  const choice = await ask("This proposal is not saved", el("p", {}, "Its drawing and answers would be lost."), "Save it first", discard);
  return choice === discard || (choice !== "" && (await save()));
}

export function begin(next) {
  use("choose");
  choose(null);
  start(next);
}

export async function save() {
  const [held, sentOn] = [await placed(), turn];
  const usual = held.name || $(".parcel h3")?.firstChild.textContent.slice(0, 100) || "";
  const name = el("input", { value: usual, required: true, maxLength: 100, pattern: ".*\\S.*", onfocus: () => name.select() });
  const unconfirmed = Object.keys(setAside(held)).map(labelOf);
  const caution = unconfirmed.length > 0 && el("p.lead", {}, `These answers are not confirmed, and are not saved: ${unconfirmed.join("; ")}.`);
  if (!(await ask("Save the proposal", [el("label.field", {}, "Name", name), caution], "Save"))) return false;
  const named = { ...held, name: name.value.trim() };
  say("Saving…", "working");
  let saved = await post("save", toSend(named));
  $("#message").hidden = true;
  if (saved.taken) {
    const choice = await ask("Replace another proposal?", el("p", {}, saved.taken), "Use another name", "Replace it");
    if (choice !== "Replace it") return choice !== "" && save();
    saved = await post("save", toSend(named), { replace: "yes" });
  }
  if (turn === sentOn) markSaved(named, saved.source);
  say(`Saved in the study's folder as sites/${saved.source.folder}.`);
  return true;
}

export async function open(folder) {
  if (!(await mayLeave())) return;
  folder ??= await askForSaved(await get("saved"));
  if (!folder) return;
  begin(await get("open", { folder }));
  if (draft.shapes.length) zoomTo(boundsOf(draft.shapes));
}

export function startFiles() {
  $("#new").onclick = async () => {
    if (!(await mayLeave())) return;
    begin();
    $("#search input").focus();
  };
  $("#save").onclick = save;
  // The design view works on the saved folder.
  $("#design").onclick = async () => {
    if (hasUnsavedWork() && !(await save())) return;
    location.assign(isSaved() ? `/design?${new URLSearchParams({ folder: draft.source.folder })}` : "/design");
  };
  $("#open").onclick = () => open();
  $("#memo").onclick = $("#package").onclick = async ({ target }) => download(target, target.id, toSend(await placed()));
  // A page cannot tell closing from reloading, so it asks before either.
  addEventListener("beforeunload", (event) => (hasUnsavedWork() || isSketching()) && event.preventDefault());
  onChange(() => {
    const isDrawn = draft.shapes.length > 0;
    $("#save").disabled = $("#package").disabled = !isDrawn;
    $("#memo").disabled = !isDrawn && !draft.parcel_ids.length;
    $("#saved-as").replaceChildren(el("b", {}, draft.name), isDrawn ? (isSaved() ? "Saved" : "Not saved") : "");
  });
}
