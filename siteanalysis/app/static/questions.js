// The questions that are still open, and the answers so far.
import { inForce, setAside } from "./answers.js";
import { $, el, figure, redraw, say } from "./dom.js";
import { answer as answerAll, draft, onChange } from "./draft.js";

const CHANGED = { parcel: "The site has changed", drawing: "The drawing has changed", proposal: "This may be another job" };
let catalog;
// Controls are made once and kept, so that an update takes neither the focus nor half-typed text.
const askedIn = { "#questions": new Map(), "#other-questions": new Map() };
const rows = new Map();

export const labelOf = (name) => catalog[name].label;
const answer = (name, value) => answerAll(`${value === undefined ? "clearing" : "answering"} “${labelOf(name)}”`, { [name]: value });

function inWords(name, value) {
  const { choices, unit } = catalog[name];
  const choice = choices?.find(([each]) => JSON.stringify(each) === JSON.stringify(value));
  return choice?.[1].replace(/ \(.*/, "") ?? (typeof value === "number" ? `${figure(value, 6)} ${unit}`.trim() : String(value));
}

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

export function showQuestions(section, wanted) {
  const asked = askedIn[section];
  // One with an earlier answer is asked under "Still right?".
  const open = wanted.filter((name) => !(name in setAside(draft)));
  const list = $(`${section} > div`);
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
  $(section).hidden = !open.length;
  if (hadFocus && !list.contains(document.activeElement)) {
    (list.querySelector("input, button") ?? $("#in-force button"))?.focus({ preventScroll: true });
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
  const facts = inForce(draft);
  for (const [name, { element, show }] of rows) {
    show(facts[name]);
    element.hidden = !(all || name in facts || element.contains(document.activeElement));
  }
  $("#facts").hidden = !draft.shapes.length;
  showInForce(facts, Object.keys(setAside(draft)).length);
  showSetAside(setAside(draft));
}

// These stay beside the verdict, however the rest is scrolled.
function showInForce(facts, asideCount) {
  const chip = (name) => el("button.chip", { name, title: "Change it", onclick: () => rows.get(name).element.lastChild.focus() },
    `${labelOf(name)}: `, el("b", {}, inWords(name, facts[name])));
  const chips = Object.keys(catalog).filter((name) => name in facts).map(chip);
  redraw($("#in-force"), draft.shapes.length ? [
    chips.length > 0 && el("span", {}, "On these answers:"), chips,
    asideCount > 0 && el("button.chip.undetermined", { name: "aside", onclick: () => $("#set-aside button").focus() },
      `${asideCount} earlier ${asideCount > 1 ? "answers are" : "answer is"} not counted`),
  ] : []);
}

function showSetAside(facts) {
  const names = Object.keys(catalog).filter((name) => name in facts);
  // As with a question, the second click of a double one would land on the next row.
  const once = (action) => ({ detail }) => detail < 2 && action();
  const confirm = (some) => once(() => answerAll(some.length > 1 ? `confirming ${some.length} answers` : `confirming “${labelOf(some[0])}”`,
    Object.fromEntries(some.map((name) => [name, facts[name]]))));
  const row = (name) => el("div.row", {}, el("span", {}, `${labelOf(name)}: `, el("b", {}, inWords(name, facts[name]))),
    el("button", { name: `confirm ${name}`, onclick: confirm([name]) }, "Still right"),
    el("button", { name: `clear ${name}`, onclick: once(() => answer(name, undefined)) }, "Clear"));
  const groups = Object.entries(CHANGED).map(([about, words]) => [words, names.filter((name) => catalog[name].about === about)]);
  redraw($("#set-aside > div"), groups.filter(([, some]) => some.length).map(([words, some]) => el("div.question", {},
    el("header", {}, el("b", {}, words), some.length > 1 && el("button.link", { name: words, onclick: confirm(some) }, "All still right")), some.map(row))));
  $("#set-aside").hidden = !names.length || !draft.shapes.length;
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
