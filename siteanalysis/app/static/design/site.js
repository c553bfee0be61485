// The site in hand. Its files are the truth: each change is sent, and the reply is the site as it then is on disk.
import { say } from "../dom.js";
import { get, post } from "../server.js";
import { keep, recall } from "../storage.js";

const MOST_UNDOS = 100;
const listeners = [];
export let site = null;
// The part of the network that is being looked at.
export let partId = "";
// Each step is the version on its far side, and the words for what was done.
let past = [];
let future = [];
let queue = Promise.resolve();
let waiting = 0;

export const onSite = (listener) => listeners.push(listener);
export const nextUndo = () => past.at(-1)?.words;
export const nextRedo = () => future.at(-1)?.words;
export const query = () => ({ folder: site.folder, version: site.version, part: partId });

// Requests go one at a time, so that each has the version that the last one left.
function inTurn(work) {
  waiting++;
  document.body.ariaBusy = true;
  const done = queue.then(work).finally(() => {
    if (--waiting) return;
    if (site) keep(`steps ${site.folder}`, { version: site.version, past, future });
    listeners.forEach((listener) => listener());
    document.body.ariaBusy = false;
  });
  queue = done.catch(() => {});
  return done;
}

// The history does not hold for files that were changed elsewhere.
async function read(folder) {
  const next = await get("design/site", { folder, part: partId });
  const kept = site?.folder === next.folder ? { version: site.version, past, future } : recall(`steps ${next.folder}`);
  ({ past, future } = kept?.version === next.version ? kept : { past: [], future: [] });
  site = next;
  history.replaceState(null, "", `?${new URLSearchParams({ folder: site.folder })}`);
}

export const open = (folder) => inTurn(async () => {
  partId = "";
  if (folder) return read(folder);
  [site, past, future] = [null, [], []];
  history.replaceState(null, "", location.pathname);
});

export const readAgain = () => inTurn(() => site && read(site.folder));

export function choosePart(id) {
  partId = id;
  return readAgain();
}

async function sent(request) {
  try {
    return await request();
  } catch (refusal) {
    await read(site.folder).catch(() => {});
    throw refusal;
  }
}

// `request` resolves to the changed site. With no `words`, the change is part of the step before.
export const change = (words, request) => inTurn(async () => {
  const next = await sent(request);
  if (next.version !== site.version) {
    if (words) past = [...past.slice(1 - MOST_UNDOS), { version: site.version, words }];
    future = [];
  }
  site = next;
});

export const edit = (words, what) => change(words, () => post("design/edit", what, query()));

const step = (verb) => inTurn(async () => {
  const [from, to] = verb === "Undid" ? [past, future] : [future, past];
  if (!from.length) return;
  const { version, words } = from.at(-1);
  const next = await sent(() => post("design/edit", { do: "restore", version }, query()));
  from.pop();
  to.push({ version: site.version, words });
  site = next;
  say(`${verb} ${words}.`);
});
export const undo = () => step("Undid");
export const redo = () => step("Redid");
