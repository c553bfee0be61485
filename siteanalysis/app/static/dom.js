// Building the page. Text only ever goes in as text nodes, so nobody's words are read as HTML.
export const $ = (selector) => document.querySelector(selector);

export function el(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  element.append(...children.flat().filter((child) => child || child === 0));
  return Object.assign(element, properties);
}

// Redraws a container, and gives the focus back to the control with the same `name`.
export function redraw(container, children) {
  const name = container.contains(document.activeElement) && document.activeElement.name;
  container.replaceChildren(...children.flat().filter(Boolean));
  if (name) [...container.querySelectorAll("[name]")].find((each) => each.name === name)?.focus();
}

export const figure = (value, digits = 0) => value.toLocaleString("en-US", { maximumFractionDigits: digits });

export function closable(card, onclose, ...children) {
  const close = () => {
    card.hidden = true;
    onclose?.();
  };
  card.replaceChildren(el("div", {}, ...children), el("button.close", { ariaLabel: "Close", onclick: close }, "×"));
  card.hidden = false;
}

let fading;
let own = [];
// What `follows` from the last message is put under it, if that is still showing.
export function say(words, kind = "note", follows = false) {
  const card = $("#message");
  const isUnder = follows && !card.hidden && ["note", "lasting"].includes(card.dataset.kind);
  clearTimeout(fading);
  if (!isUnder) [card.dataset.kind, own] = [kind, follows ? [] : [words].flat()];
  closable(card, null, [...own, ...(follows ? [words] : [])].map((line) => el("p", {}, line)));
  if (card.dataset.kind === "note") fading = setTimeout(() => (card.hidden = true), 8000);
}

// Resolves to the button that was pressed, or to "" if the dialog was dismissed.
export function ask(title, body, ...buttons) {
  const dialog = $("#dialog");
  const cancel = el("button", { type: "button", onclick: () => dialog.close("") }, "Cancel");
  const others = buttons.map((value, i) => el(i ? "button" : "button.primary", { value }, value));
  dialog.replaceChildren(
    el("form", { method: "dialog" }, el("h2", { id: "dialog-title" }, title), body, el("footer", {}, others, cancel)));
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}

// Resolves to the folder that was chosen, or to "".
export function askForSaved(saved) {
  const rows = saved.map(({ folder, name, day }) => el("button.row", { value: folder }, el("span", {}, name, el("small", {}, `sites/${folder}`)), day));
  return ask("Open a proposal", el("div.list", {}, rows.length ? rows : el("p", {}, "None has been saved yet.")));
}
