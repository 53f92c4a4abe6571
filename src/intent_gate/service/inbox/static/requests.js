// The first tab. The server writes each card; this keeps them current and sends the answers.

import { $, $$, announce, call, changedFields, named, onSubmit, trouble } from "./page.js";

const POLL_MS = 1000;
const MOST_WATCHED = 200;
const cards = $("#cards");
const standing = $("#standing");
const title = document.title;
let answers = 0;

function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  const card = template.content.firstElementChild;
  const timer = $("[role=timer]", card);
  // Counted from now, since a phone's clock need not agree with the server's.
  if (timer) timer.dataset.until = Date.now() + 1000 * timer.dataset.seconds;
  return card;
}

/** A card keeps its height, so that no other one's button slides under a thumb. */
function replace(old, card, { keepHeight }) {
  const hadFocus = old.contains(document.activeElement);
  if (keepHeight) card.style.minHeight = `${old.offsetHeight}px`;
  old.replaceWith(card);
  if (hadFocus) card.focus({ preventScroll: true });
  announce($$("[data-spoken]", card).map((line) => line.innerText).join(" "));
}

function timeLeft(ms) {
  const seconds = Math.max(0, Math.ceil(ms / 1000));
  if (seconds >= 2 * 86400) return `${Math.floor(seconds / 86400)} days`;
  if (seconds >= 3600) return `${Math.floor(seconds / 3600)} h ${Math.floor(seconds / 60) % 60} min`;
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

function redraw() {
  for (const timer of $$("[role=timer]")) {
    const left = timer.dataset.until - Date.now();
    timer.textContent = `${timeLeft(left)} left`;
    timer.classList.toggle("warn", left < 30_000);
  }
  const waiting = $$("[data-waiting]").length;
  document.title = waiting ? `(${waiting}) ${title}` : title;
  $("#nothing").hidden = waiting > 0;
}

async function refresh() {
  const before = answers;
  const live = $$("[data-live]").slice(-MOST_WATCHED);
  const shown = Object.fromEntries(live.map((card) => [card.id, card.dataset.version]));
  const changes = await call("changes", { shown });
  if (answers !== before) return; // it may be older than what an answer has just shown
  for (const card of changes.cards.map(parse)) {
    const old = document.getElementById(card.id);
    if (old && !old.ariaBusy) replace(old, card, { keepHeight: true });
    if (!old && (card.matches("[data-waiting]") || !(card.id in shown))) {
      cards.append(card);
      announce(`New request: ${$("h2", card).textContent}`);
    }
  }
  for (const id of changes.forgotten) document.getElementById(id)?.remove();
  $("#more").hidden = !changes.more;
  redraw();
}

/** A notification's link names a ticket, which may have ended since. */
async function followLink() {
  const id = location.hash.slice(1);
  if (!/^\w+$/.test(id)) return;
  const card = parse((await call(`tickets/${id}`)).card);
  if (!document.getElementById(id)) cards.append(card);
  document.getElementById(id).focus();
}

async function listStanding() {
  if (standing.open) $("div", standing).innerHTML = (await call("standing")).html;
}

onSubmit(cards, async (form) => {
  const old = form.closest(".card");
  if ("dismiss" in form.dataset) {
    (old.nextElementSibling ?? old.previousElementSibling ?? $("#nothing")).focus();
    return old.remove();
  }
  const { route, step } = form.dataset;
  if (route.endsWith("/approve") && Object.keys(changedFields(old)).length) {
    throw new Error("Your edit is not saved, so this would approve the old values.");
  }
  const body = step ? { step: Number(step), fields: changedFields(form) } : named(form);
  const card = parse((await call(route, body)).card);
  answers += 1;
  if (card.id !== old.id) document.getElementById(card.id)?.remove();
  replace(old, card, { keepHeight: !$("details[open]", old) });
  redraw();
  listStanding().catch(trouble);
});

onSubmit(standing, async (form) => {
  await call(form.dataset.route, {});
  await listStanding();
  $("summary", standing).focus();
  announce("Revoked.");
});

standing.addEventListener("toggle", () => listStanding().catch(trouble));
addEventListener("hashchange", () => followLink().catch(trouble));

async function poll() {
  await refresh().then(() => trouble(null), trouble);
  setTimeout(poll, POLL_MS);
}

await poll();
setInterval(redraw, 1000);
followLink().catch(trouble);
