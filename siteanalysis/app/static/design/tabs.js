// Which of the four steps the panel shows. A chosen part takes the place of any.
import { $ } from "../dom.js";
import { keep, recall } from "../storage.js";
import { choosePart, onSite, site } from "./site.js";

const listeners = [];
export let tab = "files";
// Listeners are told when the site changes too.
export const onTab = (listener) => listeners.push(listener);

function render() {
  for (const button of document.querySelectorAll("[data-tab]")) {
    const isShown = button.dataset.tab === tab && Boolean(site) && !site.part;
    button.ariaSelected = isShown;
    $(`#${button.dataset.tab}`).hidden = !isShown;
  }
  $("#part").hidden = !site?.part;
  listeners.forEach((listener) => listener());
}

export function showTab(name) {
  keep("tab", (tab = name));
  $("#details").scrollTop = 0;
  render();
}

export function startTabs() {
  tab = recall("tab") ?? tab;
  for (const button of document.querySelectorAll("[data-tab]")) {
    button.onclick = () => {
      if (site.part) choosePart("");
      showTab(button.dataset.tab);
    };
  }
  onSite(render);
}
