// The proposal in hand, and its history. Both outlast a reload.
import { fingerprintOf, inForce, stampOf, stamped } from "./answers.js";
import { say } from "./dom.js";
import { keep, recall } from "./storage.js";

const MOST_UNDOS = 100;
const listeners = [];
// Each step is the draft on its far side, and the words for what was done.
let past = [];
let future = [];
let lastShapeId = 0;

// `picked` are the parcels that were chosen by hand, and `placedFor` the drawing that `parcel_ids` were last fitted to.
export const blank = () => ({ name: "", source: null, keptStamp: null, parcel_ids: [], picked: [], placedFor: null, shapes: [], answers: {} });
export let draft = blank();
// What the proposal was when it was last saved or opened.
let stored = null;
// Counts the proposals that this tab has held, so that a late reply can tell it is about another.
export let turn = 0;
// Counts what the user has done, and not what followed from it.
export let deeds = 0;

// A draft as the server takes it, whether to judge it or to save it.
export const toSend = (held = draft) => ({
  name: held.name, source: held.source, parcel_ids: held.parcel_ids, facts: inForce(held),
  shapes: held.shapes.map(({ id, ...shape }) => shape),
});

const contents = (held) => JSON.stringify([held.parcel_ids, fingerprintOf(held.shapes), Object.entries(inForce(held)).sort()]);
export const isSaved = () => Boolean(draft.source) && stored === contents(draft);
export const hasUnsavedWork = () => draft.shapes.length > 0 && !isSaved();
export const nextUndo = () => past.at(-1)?.words;
export const nextRedo = () => future.at(-1)?.words;
export const onChange = (listener) => listeners.push(listener);
export const numbered = (shapes) => shapes.map((shape) => ({ ...shape, id: ++lastShapeId }));

// Steps share most of their shapes, so each is stored once.
function packed(steps) {
  const shapes = new Map();
  const placeOf = (shape) => shapes.get(shape) ?? shapes.set(shape, shapes.size).get(shape);
  const lists = steps.map((list) => list.map((step) => ({ ...step, draft: { ...step.draft, shapes: step.draft.shapes.map(placeOf) } })));
  return { lists, shapes: [...shapes.keys()] };
}

const unpacked = ({ lists, shapes }) =>
  lists.map((list) => list.map((step) => ({ ...step, draft: { ...step.draft, shapes: step.draft.shapes.map((i) => shapes[i]) } })));

// With no room for all of the history, the oldest of it gives way.
function store(withHistory) {
  const keepDraft = () => keep("proposal", { draft, stored, lastShapeId });
  if (!withHistory && keepDraft()) return;
  for (const most of [MOST_UNDOS, 10, 1, 0]) {
    const latest = [past, future].map((steps) => steps.slice(Math.max(steps.length - most, 0)));
    if (keep("history", packed(latest)) && keepDraft()) return;
  }
  say("This browser would not keep the drawing, so a reload would lose it. Save the proposal.", "fault");
}

function become(next, withHistory = true) {
  draft = next;
  store(withHistory);
  listeners.forEach((listener) => listener());
}

export function restore() {
  const [kept, history] = [recall("proposal"), recall("history")];
  if (kept) ({ stored, lastShapeId } = kept);
  if (kept && history) [past, future] = unpacked(history);
  become(kept?.draft ?? blank(), false);
}

// `words` say what is done, for Undo. `continues` makes it part of the change before, as the steps of a drag are.
export function change(words, parts, continues = false) {
  if (!continues) past = [...past.slice(1 - MOST_UNDOS), { draft, words }];
  future = [];
  deeds++;
  become({ ...draft, ...parts }, !continues);
}

// For what follows from a change, and is no step of its own.
export const amend = (parts) => become({ ...draft, ...parts }, false);

// A value of undefined takes an answer back.
export function answer(words, facts) {
  const answers = Object.entries({ ...draft.answers, ...stamped(facts, draft) }).filter(([, { value }]) => value !== undefined);
  change(words, { answers: Object.fromEntries(answers) });
}

export const reshape = (words, shapes, continues = false) => change(words, { shapes }, continues);
export const chooseParcels = (words, parcel_ids) => change(words, { parcel_ids, picked: parcel_ids });

export function start({ name = "", source = null, parcel_ids = [], shapes = [], facts = {} } = {}) {
  const next = { ...blank(), name, source, parcel_ids, picked: parcel_ids, shapes: numbered(shapes) };
  Object.assign(next, { answers: stamped(facts, next), keptStamp: stampOf(next), placedFor: fingerprintOf(next.shapes) });
  turn++;
  [past, future, stored] = [[], [], contents(next)];
  become(next);
}

export function markSaved(held, source) {
  const saved = { name: held.name, source, keptStamp: stampOf(held) };
  [past, future] = [past, future].map((steps) => steps.map((step) => ({ ...step, draft: { ...step.draft, ...saved } })));
  stored = contents(held);
  become({ ...draft, ...saved });
}

function step(from, to, verb) {
  if (!from.length) return;
  const { draft: next, words } = from.pop();
  to.push({ draft, words });
  deeds++;
  become(next);
  say(`${verb} ${words}.`);
}
export const undo = () => step(past, future, "Undid");
export const redo = () => step(future, past, "Redid");
