// Starts the chat, on its own page or in the widget's frame.

import { keep, listen, tell } from "./host.js";
import { poll } from "./polling.js";
import { allowSending } from "./sending.js";
import { byId, openSession } from "./session.js";
import { setOpen } from "./transcript.js";

function show({ isOpen, focus }) {
  setOpen(isOpen);
  poll();
  if (!isOpen || !focus) return;
  // On a phone, focus in the box would cover the chat with the keyboard.
  (matchMedia("(pointer: coarse)").matches ? byId("scroller") : byId("composer").elements.text).focus();
}

async function start(message) {
  tell({ type: "ready" });
  show(message);
  await openSession(message);
  htmx.process(document.body); // htmx may not have looked at the page yet
  allowSending();
  poll();
}

function restart() {
  keep(null);
  location.reload();
}

byId("restart").addEventListener("click", () => {
  if (byId("status").matches("[data-with-staff], [data-awaits-reply]")) byId("leaving").showModal();
  else restart();
});
byId("leave").addEventListener("click", restart);
byId("stay").addEventListener("click", () => byId("leaving").close());

byId("close")?.addEventListener("click", () => tell({ type: "close" }));
addEventListener("keydown", ({ key, isComposing }) => {
  if (key === "Escape" && !isComposing && !byId("leaving").open) tell({ type: "close" });
});

// They begin disabled, since on a slow line a press could come before this script does.
for (const control of document.querySelectorAll(":disabled")) control.disabled = false;

listen({ start, show });
