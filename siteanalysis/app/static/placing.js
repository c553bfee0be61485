// The parcels follow the drawing. Whatever judges or saves a draft takes it from `placed`.
import { fingerprintOf, keptIsInDoubt } from "./answers.js";
import { say } from "./dom.js";
import { amend, draft, toSend } from "./draft.js";
import { Refusal, post } from "./server.js";

const inWords = new Intl.ListFormat("en-US");

async function fitted(held) {
  const placedFor = fingerprintOf(held.shapes);
  if (held.placedFor === placedFor || !held.shapes.length) return held;
  const parcels = await post("parcels_for", { ...toSend(held), parcel_ids: held.picked });
  const parcel_ids = parcels.map(([id]) => id);
  if (draft === held) {
    amend({ parcel_ids, placedFor });
    const names = parcels.slice(0, 4).map(([id, address]) => address || `parcel ${id}`);
    if (parcels.length > 4) names.push(`${parcels.length - 4} more`);
    if (String(parcel_ids.toSorted()) !== String(held.parcel_ids.toSorted())) {
      say(names.length ? `The site follows the drawing. It is now ${inWords.format(names)}.`
        : "The work is now on no parcel, so it is its own site.", "note", true);
    }
    return draft;
  }
  return { ...held, parcel_ids, placedFor };
}

export async function placed() {
  const held = await fitted(draft);
  if (held.shapes.length && keptIsInDoubt(held)) {
    const refused = `The saved file also holds ${held.source.kept.join(", ")}, and the work has since moved or been replaced. Say whether they still belong to it.`;
    throw new Refusal({ refused, isAboutKept: true });
  }
  return held;
}
