// The proposal in hand. It lives in this tab's own storage: a reload keeps it, and no other tab sees it.
import { say } from "./dom.js";

const MOST_UNDOS = 100;
const listeners = [];
let key;
let past = [];
let future = [];

export const blank = () => ({ name: "", parcel_ids: [], shapes: [], facts: {}, source: null });
export let draft = blank();
// What the proposal was when it was last saved or opened.
let stored = null;

const contents = ({ parcel_ids, shapes, facts }) => JSON.stringify([parcel_ids, shapes, facts]);
export const isSaved = () => Boolean(draft.source) && stored === contents(draft);
export const canUndo = () => past.length > 0;
export const canRedo = () => future.length > 0;
export const onChange = (listener) => listeners.push(listener);

function become(next) {
  draft = next;
  try {
    sessionStorage.setItem(key, JSON.stringify({ draft, stored }));
  } catch {
    say("This browser would not keep the drawing, so a reload would lose it. Save the proposal.", "fault");
  }
  listeners.forEach((listener) => listener());
}

export function restore(study) {
  key = `siteanalysis ${study}`;
  const kept = JSON.parse(sessionStorage.getItem(key));
  stored = kept?.stored ?? null;
  become(kept?.draft ?? blank());
}

// `continues` makes a change part of the one before, as the steps of a drag are.
export function change(parts, continues = false) {
  if (!continues) past = [...past.slice(1 - MOST_UNDOS), draft];
  future = [];
  become({ ...draft, ...parts });
}

const without = (unwanted) => Object.fromEntries(Object.entries(draft.facts).filter(([name]) => !unwanted(name)));

export function answer(name, value) {
  change({ facts: value === undefined ? without((other) => other === name) : { ...draft.facts, [name]: value } });
}

// A stated length of ditch overrides the measured one, so it must not outlive its drawing.
export function reshape(shapes, continues = false) {
  const name = "proposal.channel_disturbed_ft";
  if (name in draft.facts) say("The drawing changed, so your answer on ditches was cleared.");
  change({ shapes, facts: without((other) => other === name) }, continues);
}

// What was said of one site is not known of another.
export function chooseParcels(parcel_ids, continues = false) {
  const isOfSite = (name) => draft.parcel_ids.length > 0 && name.startsWith("site.");
  if (Object.keys(draft.facts).some(isOfSite)) say("The site changed, so your answers about it were cleared.");
  change({ parcel_ids, facts: without(isOfSite) }, continues);
}

export function start(next) {
  [past, future, stored] = [[], [], contents(next)];
  become(next);
}

export function markSaved(sent, source) {
  const { name } = sent;
  [past, future] = [past, future].map((drafts) => drafts.map((each) => ({ ...each, name, source })));
  stored = contents(sent);
  become({ ...draft, name, source });
}

function step(from, to) {
  if (!from.length) return;
  to.push(draft);
  become(from.pop());
}
export const undo = () => step(past, future);
export const redo = () => step(future, past);
