// The application's checklist, and the package.
import { $, el, redraw } from "../dom.js";
import { download, get, oneAtATime } from "../server.js";
import { catalog, focusField } from "./fields.js";
import { query, readAgain, site } from "./site.js";
import { onTab, showTab, tab } from "./tabs.js";
import { findingRow } from "./verdicts.js";

const STATUSES = {
  needs_input: ["needed", "undetermined"], applicant: ["from the applicant", "no"], supplied: ["supplied", "exempt"], not_applicable: ["does not apply", "no"],
};
const TABS = { files: "files", reading: "files", facts: "check", steering: "steer" };
const MOST_LINKS = 3;
let listedFor;
let isUnfolded = false;

function item({ section, what, status, note, keys }) {
  const goTo = (key) => el("button.link", { name: `${section} ${key}`, onclick: () => {
    if (catalog[key].group in TABS) showTab(TABS[catalog[key].group]);
    focusField(key);
  } }, catalog[key].label);
  const [word, tone] = STATUSES[status];
  const links = status === "needs_input" ? keys.filter((key) => key in catalog).slice(0, MOST_LINKS).map(goTo) : [];
  return findingRow({ section, title: what, word, tone, notes: note }, links.length > 0 && el("div.controls", {}, links));
}

const refresh = oneAtATime(async (isStale) => {
  $("#package").disabled = !site?.check;
  const wanted = site?.check && `${site.version} ${site.check.map_id}`;
  if (tab !== "papers" || listedFor === wanted) return;
  $("#checklist").ariaBusy = true;
  const items = wanted ? await get("design/checklist", { folder: site.folder }) : [];
  if (isStale()) return;
  listedFor = wanted;
  const [needed, rest] = [true, false].map((needs) => items.filter(({ status }) => (status === "needs_input") === needs));
  const fold = el("details", { open: isUnfolded, ontoggle: () => (isUnfolded = fold.open) }, el("summary", {}, `The other ${rest.length} items`), rest.map(item));
  redraw($("#checklist"), items.length ? [
    el("h2", {}, needed.length ? `The checklist still needs ${needed.length}` : "The checklist needs nothing more here"), needed.map(item), fold] : []);
  $("#checklist").ariaBusy = false;
});

export function startPapers() {
  $("#package").onclick = async ({ target }) => {
    // A field that has just been left is still on its way to the file.
    await readAgain();
    await download(target, "design/package", {}, query());
  };
  onTab(refresh);
}
