// The questions that are still open, and the answers so far.
import { $, el, figure, say } from "./dom.js";
import { answer, draft, onChange } from "./draft.js";

let catalog;
// Controls are made once and kept, so that an update takes neither the focus nor half-typed text.
const asked = new Map();
const rows = new Map();

function numberBox(name, fact) {
  const whole = "\\d{1,3}(,\\d{3})+|\\d+";
  const box = el("input", {
    name, inputMode: "decimal", autocomplete: "off", maxLength: 14, ariaLabel: fact.question,
    pattern: fact.unit ? `\\s*((${whole})(\\.\\d*)?|\\.\\d+)\\s*` : `\\s*(${whole})\\s*`,
    title: fact.unit ? `A number of ${fact.unit}, without the unit` : "A whole number",
  });
  return [box, () => (box.value.trim() ? Number(box.value.replaceAll(",", "")) : undefined)];
}

function question(name, fact) {
  // The second click of a double one would land on the next question, as it slides up.
  const choice = ([value, words]) => el("button", { type: "button", onclick: ({ detail }) => detail < 2 && answer(name, value) }, words);
  const [box, typed] = numberBox(name, fact);
  const onsubmit = (event) => {
    event.preventDefault();
    answer(name, typed());
  };
  const controls = fact.choices?.map(choice)
    ?? [Object.assign(box, { required: true }), el("span", {}, fact.unit), el("button.primary", {}, "Set"), choice([0, "None"])];
  return el("form.question", { onsubmit }, el("fieldset", {},
    el("legend", {}, fact.question), fact.help && el("p.quiet", {}, fact.help), el("div.controls", {}, controls)));
}

export function showQuestions(open) {
  const list = $("#questions > div");
  const hadFocus = list.contains(document.activeElement);
  for (const name of open) {
    if (!asked.has(name)) asked.set(name, name in catalog ? question(name, catalog[name]) : el("p.question", {}, name));
  }
  for (const [name, element] of asked) {
    if (!open.includes(name)) {
      element.remove();
      asked.delete(name);
    } else if (!element.isConnected) {
      list.append(element);
    }
  }
  $("#questions").hidden = !open.length;
  if (hadFocus && !list.contains(document.activeElement)) {
    (list.querySelector("input, button") ?? $("#verdict button"))?.focus({ preventScroll: true });
  }
}

function row(name, fact) {
  const option = (value, words) => el("option", { value: JSON.stringify(value) ?? "" }, words);
  let control, show;
  if (fact.choices) {
    control = el("select", { name }, option(undefined, "Not stated"), fact.choices.map((each) => option(...each)));
    control.onchange = () => answer(name, control.value ? JSON.parse(control.value) : undefined);
    show = (value) => {
      const wanted = JSON.stringify(value) ?? "";
      if (![...control.options].some((each) => each.value === wanted)) control.append(option(value, String(value)));
      control.value = wanted;
    };
  } else {
    const [box, typed] = numberBox(name, fact);
    control = Object.assign(box, { placeholder: "Not stated", ariaLabel: null });
    box.onchange = () => {
      if (box.checkValidity()) return answer(name, typed());
      say(`“${box.value}” was not taken. Give a plain number, with no unit.`, "fault");
      showAnswers();
    };
    show = (value) => (box.value = value === undefined ? "" : figure(value, 6));
  }
  const element = el("label.row", { title: fact.question }, el("span", {}, fact.label + (fact.unit ? `, ${fact.unit}` : "")), control);
  return { element, show };
}

function showAnswers() {
  const all = $("#all-facts").ariaPressed === "true";
  for (const [name, { element, show }] of rows) {
    show(draft.facts[name]);
    element.hidden = !(all || name in draft.facts || element.contains(document.activeElement));
  }
  $("#facts").hidden = !draft.shapes.length && !Object.keys(draft.facts).length;
}

export function startQuestions(study) {
  catalog = study.questions;
  Object.entries(catalog).forEach(([name, fact]) => rows.set(name, row(name, fact)));
  $("#facts > div").append(...[...rows.values()].map(({ element }) => element));
  $("#all-facts").onclick = ({ target }) => {
    target.ariaPressed = target.ariaPressed !== "true";
    showAnswers();
  };
  onChange(showAnswers);
}
