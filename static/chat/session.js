// Holds the visitor's token, sends requests with it, and shows a notice when one fails.

import { keep } from "./host.js";

export const byId = (id) => document.getElementById(id);
export const words = (id) => byId(id).textContent;
export const session = { token: "", seen: 0, begun: false };

export function complain(text, retry = null) {
  if (words("problem") !== text) byId("problem").textContent = text;
  Object.assign(byId("retry"), { hidden: !retry, onclick: retry });
}

export function headers() {
  return { "X-Deskhand-Token": session.token, "Accept-Language": document.documentElement.lang };
}

export function post(path, fields) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) if (value) body.set(name, value);
  const signal = AbortSignal.timeout(fields.photo ? 120_000 : 15_000);
  return fetch(path, { method: "POST", body, headers: headers(), signal });
}

// A visitor who only looks leaves no token, so the shop's next pages load no chat for them.
export function remember() {
  keep(session.begun ? { token: session.token, seen: session.seen } : null);
}

export async function openSession({ login, chat, resume }) {
  session.token = chat?.token ?? "";
  const { token, resumed, name, notice } = await untilAnswered(() => post("session", { login, resume }));
  Object.assign(session, { token, begun: resumed, seen: (resumed && chat?.seen) || 0 });
  if (chat || resumed) remember();
  byId("customer").textContent = name && ` · ${name}`;
  complain(notice);
}

async function untilAnswered(request) {
  for (let wait = 1000; ; wait = Math.min(wait * 2, 30_000)) {
    try {
      return await (await request()).json();
    } catch {
      complain(words("offline"));
      await new Promise((resume) => setTimeout(resume, wait));
    }
  }
}
