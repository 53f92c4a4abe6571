// The second tab. The server sends a batch of cases, and this shows one at a time.

import { $, $$, announce, call, changedFields, named, onSubmit, trouble } from "./page.js";

const root = $("#cases");
const undo = $("#undo");
const saved = []; // the positions of the cases that were labelled here
let cases = [];
let position = 0;

function show(next) {
  position = next;
  const current = cases[position] ?? $("#finished");
  for (const each of [...cases, $("#finished")]) each.hidden = each !== current;
  $("#progress").textContent = cases[position] ? `${position + 1} of ${cases.length}` : "";
  undo.disabled = !saved.length;
  current.focus({ preventScroll: true });
  scrollTo(0, 0);
}

onSubmit(root, async (form, button) => {
  const at = position;
  const offer = Number(button.dataset.offer ?? 0);
  const body = { ...named(form, button), offer, fields: changedFields(form) };
  const answer = await call(form.dataset.route, body);
  if (answer.saved) saved.push(at);
  announce(answer.saved ? "Saved." : "");
  trouble(answer.saved ? null : new Error("That one was labelled already, and is left as it was."));
  show(at + 1);
});

undo.addEventListener("click", async () => {
  undo.disabled = true;
  try {
    await call(`${cases[saved.at(-1)].dataset.case}/undo`, {});
    announce("Undone.");
    trouble(null);
    show(saved.pop());
  } catch (error) {
    trouble(error);
    undo.disabled = false;
  }
});

// A catalog may be large, so its actions and their fields are added only when they are wanted.
root.addEventListener(
  "toggle",
  ({ target }) => {
    const select = $("[name=action]", target);
    if (!select.options.length) select.append($("#actions").content.cloneNode(true));
    if (target.open) select.focus();
  },
  { capture: true },
);

root.addEventListener("change", async ({ target }) => {
  if (target.name !== "action") return;
  const [action, fields] = [target.value, $(".fields", target.form)];
  fields.replaceChildren();
  const answer = action && (await call(`fields?${new URLSearchParams({ action })}`).catch(trouble));
  if (answer && action === target.value) fields.innerHTML = answer.html;
});

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("textarea, select");
  if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const controls = [undo, ...(cases[position] ? $$("[data-key]", cases[position]) : [])];
  const control = controls.find((each) => each.dataset.key === event.key.toLowerCase());
  if (!control) return;
  event.preventDefault();
  control.click();
});

try {
  root.innerHTML = (await call("cases")).html;
  cases = $$("[data-case]");
  show(0);
} catch (error) {
  trouble(error);
}
