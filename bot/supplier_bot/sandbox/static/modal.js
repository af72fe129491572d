// The open modal. Its blocks are redrawn one by one, so an update from the app leaves the rest as typed.

import { drawBlock } from "./blocks.js";
import { byId, el, reconcile, setText } from "./dom.js";
import { readEntries, readValues, showErrors } from "./inputs.js";

const dialog = byId("modal");
const TYPING_PAUSE_MS = 250;
let pause;

// Tells the sandbox what the inputs hold, as Slack's client does with each action in a modal.
function enter(act) {
  clearTimeout(pause);
  return act({ do: "enter", values: readEntries(dialog) });
}

function drawFrame(act) {
  const dismiss = (event) => {
    event.preventDefault();
    clearTimeout(pause);
    act({ do: "dismiss" });
  };
  let submitting = false;
  const submit = async (event) => {
    event.preventDefault();
    if (submitting) return;
    submitting = true;
    clearTimeout(pause);
    const reply = await readValues(form).then(
      (values) => act({ do: "submit", values }),
      (error) => ({ error: error.message }),
    );
    submitting = false;
    setText(byId("modal-problem"), reply.error ?? "");
    showErrors(form, reply.errors ?? {});
  };
  const typing = () => {
    clearTimeout(pause);
    pause = setTimeout(() => dialog.open && enter(act), TYPING_PAUSE_MS);
  };
  const form = el(
    "form",
    { novalidate: true, onsubmit: submit, oninput: typing },
    el("h2", { id: "modal-title" }),
    el("div", { id: "modal-blocks", class: "dialog-body blocks" }),
    el(
      "footer",
      {},
      el("p", { id: "modal-problem", class: "error", "aria-live": "assertive" }),
      el("button", { id: "modal-close", type: "button", class: "button", onclick: dismiss }),
      el("button", { id: "modal-submit", class: "button primary" }),
    ),
  );
  dialog.oncancel = dismiss;
  dialog.replaceChildren(form);
}

export function showModal(view, { people, act }) {
  if (dialog.open && dialog.dataset.view !== view?.id) dialog.close();
  if (!view) return;
  if (dialog.dataset.view !== view.id) drawFrame(act);
  dialog.dataset.view = view.id;
  setText(byId("modal-title"), view.title.text);
  setText(byId("modal-close"), view.close?.text ?? "Close");
  setText(byId("modal-submit"), view.submit?.text ?? "");
  byId("modal-submit").hidden = !view.submit;
  const context = { people, press: (button) => enter(act).then(() => act({ do: "click", button })) };
  reconcile(byId("modal-blocks"), view.blocks, (block) => drawBlock(block, context));
  if (dialog.open) return;
  dialog.showModal();
  (dialog.querySelector("[autofocus]") ?? dialog.querySelector("input, textarea, select"))?.focus();
}
