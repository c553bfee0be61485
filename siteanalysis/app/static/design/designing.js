// Running `design`, with its progress and a way to stop.
import { $, say } from "../dom.js";
import { get, post } from "../server.js";
import { change, edit, onSite, query, readAgain, site } from "./site.js";
import { showTab } from "./tabs.js";

const POLL_MS = 400;
let isFollowing = false;

function showRunning(isRunning) {
  $("#progress").hidden = !isRunning;
  $("#details").inert = $("#tools").inert = $("#bar nav").inert = isRunning;
}

export const isDesigning = () => isFollowing;

async function follow(words) {
  const { folder } = site;
  isFollowing = true;
  showRunning(true);
  try {
    let run;
    while ((run = await get("design/progress", { folder })) && !run.is_over) {
      $("#progress span").textContent = `${run.doing}…`;
      $("#progress progress").value = run.share;
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
    if (run && !run.refusal) $("#progress span").textContent = "Opening the design…";
    await change(words, () => get("design/site", query()));
    if (!run) say("Stopped. Nothing was designed.");
    else if (run.refusal) say(`Nothing was designed: ${run.refusal}`, "fault");
    else showTab("steer");
  } finally {
    isFollowing = false;
    showRunning(false);
  }
}

async function design(words) {
  $("#progress span").textContent = "Starting…";
  $("#progress progress").value = 0;
  await change(null, async () => {
    await post("design/design", {}, query());
    return site;
  });
  await follow(words);
}

// A change to what the design is made for. If there was a design, it is made again, as part of the same step.
export async function steer(words, what) {
  const wasDesigned = site.is_designed;
  await edit(words, what);
  if (wasDesigned && !site.is_designed) await design(null);
}

export function startDesigning() {
  $("#design").onclick = () => design("designing the site");
  $("#stop").onclick = () => post("design/stop", {}, { folder: site.folder });
  onSite(() => {
    $("#design").disabled = !site?.check;
    $("#design").textContent = site?.is_designed ? "Design it again" : "Design it";
    if (site?.is_designing && !isFollowing) follow("designing the site");
  });
  // The files may have been changed in another tab, or in an editor.
  addEventListener("focus", () => !isFollowing && !$("#dialog").open && readAgain());
}
