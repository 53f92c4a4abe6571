// What every tab shares: calling the server, sending forms, and saying what went wrong.

export const $ = (selector, within = document) => within.querySelector(selector);
export const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

/** A GET, or with a body a POST. A refusal is thrown, with its cause as a sentence. */
export async function call(route, body) {
  const response = await fetch(`inbox/${route}`, {
    method: body ? "POST" : "GET",
    headers: { "X-Inbox": "1", "Content-Type": "application/json" },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(30_000),
  }).catch(() => null);
  if (response?.status === 401) location.reload(); // which shows the sign-in form
  const answer = await response?.json().catch(() => null);
  if (response?.ok && answer) return answer;
  const cause = answer?.detail ?? "the server cannot be reached";
  throw new Error(cause[0].toUpperCase() + cause.slice(1).replace(/\.?$/, "."));
}

/** Show a fault that belongs to no form. Without one, clear it. */
export function trouble(error) {
  const banner = $("#trouble");
  banner.hidden = !error;
  if (banner.textContent !== error?.message) banner.textContent = error?.message ?? "";
}

export function announce(text) {
  $("#spoken").textContent = text;
}

/** Have `send(form, button)` handle the forms under `root`, one submission of each at a time. */
export function onSubmit(root, send) {
  root.addEventListener("submit", async (event) => {
    event.preventDefault();
    const form = event.target;
    const area = form.closest(".card") ?? form;
    if (area.ariaBusy) return;
    area.ariaBusy = "true";
    $(".refusal", area)?.remove();
    try {
      await send(form, event.submitter);
    } catch (error) {
      const notice = document.createElement("p");
      Object.assign(notice, { className: "notice refusal", role: "alert" });
      notice.textContent = error.message;
      if (form.parentElement.matches(".buttons")) form.parentElement.after(notice);
      else form.append(notice);
    } finally {
      area.ariaBusy = null;
    }
  });
}

export const named = (form, button) => Object.fromEntries(new FormData(form, button));

/** The parameters' fields that no longer hold what they were shown with. */
export function changedFields(within) {
  const isChanged = (field) =>
    field.options ? !field.selectedOptions[0].defaultSelected : field.value !== field.defaultValue;
  const changed = $$("[data-field]", within).filter(isChanged);
  return Object.fromEntries(changed.map((field) => [field.dataset.field, field.value]));
}

onSubmit($("[data-route^=sign-]"), async (form) => {
  await call(form.dataset.route, named(form));
  location.reload();
});

document.addEventListener("keydown", (event) => {
  const isEnter = event.key === "Enter" && !event.shiftKey && !event.isComposing;
  if (isEnter && event.target.matches("textarea")) {
    event.preventDefault();
    $("button", event.target.form).click();
  }
});
