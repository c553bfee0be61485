// Talking to the program. A refusal comes back as a Refusal, with words for the user.
import { el, say } from "./dom.js";

export class Refusal extends Error {
  constructor(details) {
    super(details.refused);
    this.details = details;
  }
}

async function send(path, query, options) {
  const reply = await fetch(`/page/${path}?${new URLSearchParams(query)}`, options).catch(() => null);
  if (!reply) {
    throw new Refusal({ refused: "The program has stopped. Start it again as you did before; your work is kept in this tab." });
  }
  if (!reply.ok) {
    throw new Refusal({ refused: `The program failed (${reply.status}). Your work is kept. Its window has the details.` });
  }
  if (reply.headers.get("content-type") !== "application/json") return reply;
  const answer = await reply.json();
  if (answer?.refused) throw new Refusal(answer);
  return answer;
}

export const get = (path, query = {}) => send(path, query);
export const post = (path, body, query = {}) =>
  send(path, query, { method: "POST", body: body instanceof Blob ? body : JSON.stringify(body) });

export async function download(button, path, body, query = {}) {
  if (button.ariaBusy === "true") return;
  button.ariaBusy = true;
  say(`Making the ${button.id}. You can keep working.`, "working");
  try {
    const reply = await post(path, body, query);
    const name = reply.headers.get("content-disposition").match(/"(.*)"/)[1];
    const href = URL.createObjectURL(await reply.blob());
    el("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    say(`Downloaded ${name}.`);
  } finally {
    button.ariaBusy = false;
  }
}

addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Refusal)) return;
  event.preventDefault();
  say(event.reason.message, "fault");
});

// Runs one call at a time. Those asked for meanwhile become a single one more.
export function oneAtATime(work) {
  let running = false;
  let again = false;
  return async () => {
    again = true;
    if (running) return;
    running = true;
    try {
      while (again) {
        again = false;
        await work(() => again);
      }
    } finally {
      running = false;
    }
  };
}
