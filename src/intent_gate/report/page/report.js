// The table of cases. Its whole state is in the URL's hash, so any view can be reloaded or shared.
// Text reaches the page as text nodes only.
"use strict";

const PAGE_SIZE = 25;
const STALE_DAYS = 2;
const DAY_MS = 86_400_000;
const FLAGS = { unasked: "run unasked", held_back: "held back", flipped: "got worse" };

const byId = (id) => document.getElementById(id);
const number = (n) => n.toLocaleString("en");
// People type the same word with and without its joiners, and with either apostrophe.
const fold = (text) =>
  text.normalize("NFKC").toLowerCase().replace(/[\u200c\u200d]/g, "").replaceAll("’", "'");
const flags = (row) => row.result.flatMap((result) => FLAGS[result] ?? []).join(", ");

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function goTo(target) {
  target.focus({ preventScroll: true });
  target.scrollIntoView();
}

// A nightly job that has died leaves its last page behind, and that page may say "healthy".
function warnIfStale(finished) {
  const days = Math.floor((Date.now() - Date.parse(finished.dateTime)) / DAY_MS);
  byId("stale").hidden = days < STALE_DAYS;
  byId("stale").querySelector("span").textContent = number(days);
}

function detailsRow(row) {
  const entries = Object.entries({ Id: row.id, ...row.details }).flatMap(([name, value]) => [
    element("dt", {}, name),
    element("dd", {}, value),
  ]);
  const cell = element("td", { colSpan: 4 }, element("dl", {}, ...entries));
  return element("tr", { className: "details" }, cell);
}

function caseRow(row) {
  const note = (text) => element("small", {}, text);
  const words = element("bdi", {}, row.text ?? row.id);
  const button = element("button", { type: "button", value: row.id, ariaExpanded: "false" }, words);
  const verdict = row.verdict === "no_action" ? "" : row.verdict;
  const tone = row.result.includes("wrong") ? "bad" : flags(row) ? "warn" : "good";
  return element(
    "tr",
    { className: "case" },
    element("th", { scope: "row" }, button, note(row.category)),
    element("td", { className: "expected" }, row.expected),
    element("td", { className: "got" }, row.got, note(verdict)),
    element("td", { className: tone }, row.label, note(flags(row))),
  );
}

function searchable(row) {
  const shown = [row.text, row.category, row.expected, row.got, row.verdict, row.label, flags(row)];
  return fold([row.id, ...shown, ...Object.values(row.details)].join("\n"));
}

function startCases(cases) {
  const form = byId("filters");
  const selects = [...form.querySelectorAll("select")];
  const body = byId("case-table").tBodies[0];
  const values = (row, name) => [row[name]].flat();
  const searched = (row) => (row.searched ??= searchable(row));
  let state;
  let page;

  function matching() {
    const words = fold(state.get("q") ?? "").split(/\s+/).filter(Boolean);
    const chosen = selects.filter(({ name }) => state.get(name));
    return cases.filter(
      (row) =>
        chosen.every(({ name }) => values(row, name).includes(state.get(name))) &&
        words.every((word) => searched(row).includes(word)),
    );
  }

  function draw() {
    const found = matching();
    const pages = Math.max(1, Math.ceil(found.length / PAGE_SIZE));
    page = Math.min(Math.max(1, Number.parseInt(state.get("page"), 10) || 1), pages);
    body.replaceChildren();
    for (const row of found.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE)) {
      const line = body.appendChild(caseRow(row));
      const button = line.querySelector("button");
      const setOpen = (open) => {
        button.ariaExpanded = String(open);
        if (open) line.after(detailsRow(row));
        else line.nextSibling.remove();
      };
      if (state.has("open", row.id)) setOpen(true);
      button.addEventListener("click", () => {
        const open = button.ariaExpanded === "false";
        setOpen(open);
        state[open ? "append" : "delete"]("open", row.id);
        save();
      });
    }
    byId("matches").textContent = `${number(found.length)} of ${number(cases.length)} cases`;
    byId("page").textContent = `Page ${number(page)} of ${number(pages)}`;
    byId("pager").hidden = pages === 1;
    byId("previous").disabled = page === 1;
    byId("next").disabled = page === pages;
    byId("clear").hidden = ![...form.elements].some((field) => field.value);
  }

  // Replacing the entry keeps the Back button from stepping through every keystroke.
  function save() {
    history.replaceState(null, "", `#${state}`);
  }

  // A link names a case, not its page, which differs from run to run. A page that is named stands.
  function turnToOpenCase() {
    const position = matching().findIndex((row) => state.has("open", row.id));
    if (position >= PAGE_SIZE && !state.has("page")) {
      state.set("page", Math.floor(position / PAGE_SIZE) + 1);
    }
  }

  function load() {
    state = new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : "");
    for (const field of form.elements) {
      const value = state.get(field.name) ?? "";
      field.value = value;
      // A link may be older than this run. It should show its filter, and that nothing matches.
      if (field.value !== value) field.add?.(new Option(value, value, false, true));
    }
    turnToOpenCase();
    draw();
    if (state.size) goTo(body.querySelector("[aria-expanded=true]") ?? byId("cases"));
  }

  function filter() {
    state = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
    draw();
    save();
  }

  function turn(by) {
    state.set("page", page + by);
    draw();
    save();
    body.querySelector("button").focus();
  }

  for (const select of form.querySelectorAll("[data-from-cases]")) {
    const choices = new Set(cases.flatMap((row) => values(row, select.name)).filter(Boolean));
    select.append(...[...choices].sort().map((choice) => new Option(choice, choice)));
  }
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  byId("previous").addEventListener("click", () => turn(-1));
  byId("next").addEventListener("click", () => turn(1));
  byId("clear").addEventListener("click", () => {
    form.reset();
    filter();
    form.elements.q.focus();
  });
  // A link to the filter that is already set changes no hash.
  for (const link of document.querySelectorAll("main a")) {
    link.addEventListener("click", () => link.hash === location.hash && goTo(byId("cases")));
  }
  addEventListener("hashchange", load);
  load();
}

// Following these as links would put a section's name in the place of the filters.
for (const link of document.querySelectorAll("nav a")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    goTo(byId(link.hash.slice(1)));
  });
}
if (byId("finished")) warnIfStale(byId("finished"));
if (byId("case-data")) startCases(JSON.parse(byId("case-data").textContent));
