// What each answer belongs to, and whether it still holds.
//
// An answer is stamped with the parcels and the drawing that were on the screen when it was given. It counts only while
// its stamp fits, so no way of changing the proposal can forget to clear it. The rest are set aside, to be confirmed.
let catalog;
export const startAnswers = (study) => (catalog = study.questions);

const fingerprints = new WeakMap();

// Two 32-bit multiplicative hashes, since a stamp cannot carry a whole drawing.
export function fingerprintOf(shapes) {
  if (!fingerprints.has(shapes)) {
    const text = JSON.stringify(shapes);
    let [one, other] = [2166136261, 5381];
    for (let i = 0; i < text.length; i++) {
      one = Math.imul(one ^ text.charCodeAt(i), 16777619);
      other = Math.imul(other, 33) ^ text.charCodeAt(i);
    }
    fingerprints.set(shapes, `${one} ${other}`);
  }
  return fingerprints.get(shapes);
}

export const stampOf = ({ parcel_ids, shapes }) => ({
  parcels: parcel_ids.toSorted(),
  drawing: fingerprintOf(shapes),
  // Shapes are numbered as they are made, so one of these is left if the oldest now is no later.
  newestShape: Math.max(0, ...shapes.map((shape) => shape.id)),
});

const FITS = {
  // Work on no parcel is its own site.
  parcel: (then, draft) => JSON.stringify(then.parcels) === JSON.stringify(draft.parcel_ids.toSorted())
    && (then.parcels.length > 0 || FITS.drawing(then, draft)),
  drawing: (then, draft) => then.drawing === fingerprintOf(draft.shapes),
  // It is another job once it takes in other ground, or once nothing of its drawing is left.
  proposal: (then, { parcel_ids, shapes }) => parcel_ids.every((id) => then.parcels.includes(id))
    && (parcel_ids.length > 0 || then.parcels.length === 0)
    && shapes.some((shape) => shape.id <= then.newestShape),
};

function valuesOf(draft, doFit) {
  const chosen = Object.entries(draft.answers).filter(([name, { stamp }]) => FITS[catalog[name].about](stamp, draft) === doFit);
  return Object.fromEntries(chosen.map(([name, { value }]) => [name, value]));
}
export const inForce = (draft) => valuesOf(draft, true);
export const setAside = (draft) => valuesOf(draft, false);

// What a saved file holds besides, such as a surface or a pond, belongs to the proposal too.
export const keptIsInDoubt = (draft) => draft.source?.kept.length > 0 && !FITS.proposal(draft.keptStamp, draft);

export function stamped(facts, draft) {
  const stamp = stampOf(draft);
  return Object.fromEntries(Object.entries(facts).map(([name, value]) => [name, { value, stamp }]));
}
