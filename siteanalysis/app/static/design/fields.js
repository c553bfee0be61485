// A control for each key of the site file. Each is made once, so that a reply takes neither the focus nor half-typed text.
import { $, el, say } from "../dom.js";
import { steer } from "./designing.js";
import { edit, onSite, site } from "./site.js";

export let catalog;
const rows = new Map();

export const setKey = (key, value) =>
  (catalog[key].group === "steering" ? steer : edit)(`${value === null ? "clearing" : "setting"} “${catalog[key].label}”`, { do: "set", key, value });

// Calls `take` with what was typed, once it is whole. `show` leaves alone what is still being typed.
export function typedIn(box, take) {
  let isDirty = false;
  const commit = () => {
    if (!isDirty) return;
    isDirty = false;
    take(box.value.trim());
  };
  box.oninput = () => (isDirty = true);
  // A date changes with each digit of its year.
  box.onchange = () => box.type !== "date" && commit();
  box.onblur = commit;
  box.onkeydown = ({ key }) => key === "Enter" && box.tagName === "INPUT" && commit();
  return (value) => isDirty || (box.value = [value ?? ""].flat().join("; "));
}

function menu(key, { choices }) {
  const option = (value, words) => el("option", { value: JSON.stringify(value) }, words);
  const control = el("select", { name: key }, option(null, key === "design.practice" ? "Let it choose" : "Not stated"), choices.map((each) => option(...each)));
  control.onchange = () => setKey(key, JSON.parse(control.value));
  const show = (value = null) => {
    if (![...control.options].some((each) => each.value === JSON.stringify(value))) control.append(option(value, String(value)));
    control.value = JSON.stringify(value);
  };
  return [control, show];
}

function box(key, { typed, label }) {
  const control = typed === "text" ? el("textarea", { name: key, rows: 2 })
    : el("input", { name: key, type: typed === "date" ? "date" : "text", inputMode: typed === "number" ? "decimal" : "text", autocomplete: "off" });
  const show = typedIn(control, (text) => {
    if (!text || typed !== "number") return setKey(key, text || null);
    if (/^\$?\s*((\d{1,3}(,\d{3})+|\d+)(\.\d*)?|\.\d+)$/.test(text)) return setKey(key, Number(text.replace(/[$,]/g, "")));
    say(`“${text}” was not taken for ${label}. Give a plain number, with no unit.`, "fault");
    show(site.values[key]);
  });
  return [control, show];
}

export function fieldRow(key, words = catalog[key].label) {
  const field = catalog[key];
  const [control, show] = (field.choices ? menu : box)(key, field);
  show(site?.values[key]);
  const element = el(field.typed === "text" ? "label.row.long" : "label.row", { title: field.question },
    el("span", {}, [words, field.unit].filter(Boolean).join(", ")), control);
  return { element, show };
}

function render() {
  const showsAll = $("#all-facts").ariaPressed === "true";
  for (const [key, { element, show }] of rows) {
    show(site?.values[key]);
    const isWanted = key in (site?.values ?? {}) || element.contains(document.activeElement) || (showsAll && catalog[key].group === "facts");
    element.hidden = "onlyStated" in element.parentElement.dataset && !isWanted;
  }
}

export function focusField(key) {
  const { element } = rows.get(key);
  element.hidden = false;
  if (element.closest("details")) element.closest("details").open = true;
  element.lastChild.focus();
}

export function startFields({ fields }) {
  catalog = fields;
  for (const [key, { group }] of Object.entries(catalog)) {
    rows.set(key, fieldRow(key));
    $(`[data-fields="${group}"]`).append(rows.get(key).element);
  }
  $("#all-facts").onclick = ({ target }) => {
    target.ariaPressed = target.ariaPressed !== "true";
    render();
  };
  onSite(render);
}
