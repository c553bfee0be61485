// Finding and choosing parcels, and their cards.
import { $, ask, el, redraw, say } from "./dom.js";
import { blank, change, chooseParcels, draft, onChange } from "./draft.js";
import { cased, map, zoomTo } from "./map.js";
import { get, oneAtATime, post } from "./server.js";

const outlines = L.featureGroup().addTo(map);
let cards = [];
let shown;
// Begins another proposal on some parcels. It comes from main.js, as files.js needs this module.
let beginOn;

const titleOf = (parcel) => parcel.address || parcel.title;

function card(parcel) {
  const drop = () => chooseParcels(`removing ${titleOf(parcel)}`, draft.parcel_ids.filter((id) => id !== parcel.id));
  return el("article.parcel", {},
    el("header", {},
      el("h3", {}, titleOf(parcel), parcel.address && el("small", {}, parcel.title)),
      el("button.close", { name: `drop ${parcel.id}`, ariaLabel: `Remove ${parcel.title}`, title: "Remove", onclick: drop }, "×")),
    factsOf(parcel),
    el("details", {}, el("summary", {}, "What would need a permit here"), parcel.triggers.map(([permit, triggers]) => el("div", {},
      el("h4", {}, permit),
      triggers.map(([section, words]) => el("p.trigger", {}, el("cite", {}, section), words))))));
}

const factsOf = (parcel) => el("dl", {}, parcel.facts.flatMap(([heading, words]) => [el("dt", {}, heading), el("dd", {}, words)]));

const render = oneAtATime(async (isStale) => {
  const ids = draft.parcel_ids;
  if (JSON.stringify(ids) === shown) return;
  const found = ids.length ? await post("parcels", ids) : [];
  if (isStale()) return;
  const isSame = JSON.stringify(found) === JSON.stringify(cards);
  [cards, shown] = [found, JSON.stringify(ids)];
  if (isSame) return;
  outlines.clearLayers();
  cards.filter((parcel) => parcel.shape).forEach((parcel) => cased(parcel.shape, { color: "#1b1b1b", weight: 3, fill: false, pane: "site", className: "site" }).addTo(outlines));
  redraw($("#parcels > div"), cards.map(card));
  $("#parcels").hidden = !cards.length;
});

export function refreshCards() {
  shown = null;
  render();
}

async function pick(parcel, adds) {
  const ids = draft.parcel_ids;
  adds ||= $("#add-parcel").ariaPressed === "true";
  $("#add-parcel").ariaPressed = false;
  if (!parcel.id) {
    await ask(titleOf(parcel), [el("p", {}, "This ground has no parcel number to choose. For work on it, just draw the work."), factsOf(parcel)]);
  } else if (ids.includes(parcel.id)) {
    if (adds) chooseParcels(`removing ${titleOf(parcel)}`, ids.filter((id) => id !== parcel.id));
  } else if (!adds && !draft.shapes.length && !draft.source) {
    change(`choosing ${titleOf(parcel)}`, { ...blank(), parcel_ids: [parcel.id], picked: [parcel.id] });
  } else {
    const add = "Add it to this site";
    const choice = adds ? add : await ask(titleOf(parcel), factsOf(parcel), "Start a new proposal here", add);
    if (choice === add) chooseParcels(`adding ${titleOf(parcel)}`, [...draft.parcel_ids, parcel.id]);
    else if (choice) await beginOn([parcel.id]);
  }
}

export async function pickAt([lon, lat], adds) {
  const parcel = await get("parcel_at", { lon, lat });
  if (parcel) await pick(parcel, adds);
}

function startSearch() {
  const [box, matches] = $("#search").children;
  let submitted = false;
  async function take(id) {
    matches.replaceChildren();
    box.value = "";
    box.focus();
    const [parcel] = await post("parcels", [id]);
    await pick(parcel, false);
    if (parcel.shape && draft.parcel_ids.includes(id)) zoomTo(L.geoJSON(parcel.shape).getBounds());
  }
  const search = oneAtATime(async (isStale) => {
    const { found, more, is_sure, is_near } = await get("search", { typed: box.value });
    if (isStale()) return;
    matches.replaceChildren(
      ...(is_near && found.length ? [el("p.quiet", {}, "Nothing fits that exactly. Did you mean:")] : []),
      ...found.map(([id, address]) => el("button", { type: "button", onclick: () => take(id) }, address, el("span", {}, id))),
      ...[more > 0 && `And ${more.toLocaleString()} more. Keep typing.`, box.value.trim() && !found.length && `No parcel was found for “${box.value.trim()}”. Try the street alone, or click the map.`]
        .filter(Boolean).map((words) => el("p.quiet", {}, words)));
    if (submitted) matches.querySelector("button")?.[is_sure ? "click" : "focus"]();
    submitted = false;
  });
  box.oninput = search;
  $("#search").onsubmit = (event) => {
    event.preventDefault();
    submitted = true;
    search();
  };
  $("#search").onkeydown = (event) => {
    const stops = [box, ...matches.querySelectorAll("button")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      stops[stops.indexOf(document.activeElement) + step]?.focus();
    }
    if (event.key === "Escape") matches.replaceChildren();
  };
}

export function startParcels(begin) {
  beginOn = begin;
  Object.assign(map.createPane("site").style, { zIndex: 390, pointerEvents: "none" });
  $("#add-parcel").onclick = ({ target }) => {
    target.ariaPressed = target.ariaPressed !== "true";
    if (target.ariaPressed === "true") say("Click the other parcel on the map, or search for it.");
  };
  startSearch();
  onChange(render);
}
