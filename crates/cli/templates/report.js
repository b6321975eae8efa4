"use strict";
// The address holds the whole state of the page: the search, the filter, the order, the page of rows and the name
// that is open. So a link or the Back button shows the same thing again, and a link by name outlives the run.
const ROWS = 25;
const CHECKS = { "steps": "step by step", "second-prover": "by a second prover", "leaves": "only at the leaves" };
const NAMES_AT_FIRST = 60;
const $ = (selector) => document.querySelector(selector);
const { problems, premises, strategies, removed, groups, prove } = JSON.parse($("#data").textContent);

// Strings among the children become text nodes, so nothing of the user's is ever read as markup.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const button = (text, onclick) => element("button", { className: "link", onclick }, text);

// ---- Names. A library may repeat one, so a problem is known by its name and its number among those of that name.

function indexBy(keysOf) {
  const index = new Map();
  for (const problem of problems) {
    for (const key of keysOf(problem) ?? []) {
      if (!index.has(key)) index.set(key, []);
      index.get(key).push(problem);
    }
  }
  return (key) => index.get(key) ?? [];
}

const named = indexBy((problem) => [problem.problem]);
const filesWithGoal = indexBy((problem) => problem.goal && [problem.goal]);
const usersOf = indexBy((problem) => new Set(problem.premises));
const formerUsersOf = indexBy((problem) => problem.former && new Set(problem.former));
const statementsOf = new Map(premises);

function address(state) {
  return "#" + new URLSearchParams(Object.entries(state).filter(([, value]) => value));
}

const link = (name, nth) => element("a", { href: address({ name, nth }) }, name);
const linkTo = (problem) => link(problem.problem, named(problem.problem).indexOf(problem));

// ---- The table

const isProved = (problem) => problem.proof && problem.status !== "CounterTheorem";
const failures = (problem) => (problem.tried ?? []).reduce((sum, row) => sum + row[1] + row[2] + row[3], 0);
const note = (problem) => (problem.suspect ? "suspect" : problem.rests_on ? "rests on open" : "");
const strategy = (problem) => strategies[problem.strategy] ?? problem.strategy ?? "";

const views = new Map([
  ["", ["All", () => true]],
  ["proved", ["Proved", isProved]],
  ...groups.map(([key, title]) => [key, [title[0].toUpperCase() + title.slice(1), (problem) => problem.group === key]]),
  ["resting", ["Resting on an open theorem", (problem) => problem.rests_on]],
  ["suspect", ["Using a suspect premise", (problem) => problem.suspect]],
]);
for (const status of new Set(problems.map((problem) => problem.status))) {
  views.set("status-" + status, ["Status " + status, (problem) => problem.status === status]);
}
for (const [checked, how] of Object.entries(CHECKS)) {
  views.set("checked-" + checked, ["Checked " + how, (problem) => isProved(problem) && problem.checked === checked]);
}

// Each column's value, and the class of its cells.
const columns = new Map([
  ["Problem", [(problem) => problem.problem]],
  ["Status", [(problem) => problem.status, (problem) => (isProved(problem) ? "proved" : problem.group === "open" ? "dim" : "lost")]],
  ["Change", [(problem) => problem.change ?? "", (problem) => problem.change]],
  ["Note", [note, () => "note"]],
  ["Premises", [(problem) => (problem.proof ? problem.premises.length : "")]],
  ["Strategy", [strategy]],
  ["Failures", [(problem) => failures(problem) || ""]],
]);

function sorted(rows, { sort, down }) {
  if (!columns.has(sort)) return rows;
  const [value] = columns.get(sort);
  const compare = (left, right) => (left === "") - (right === "") || (down ? -1 : 1) * ((left > right) - (left < right));
  const keyed = rows.map((problem) => [value(problem), problem]);
  return keyed.sort(([left], [right]) => compare(left, right)).map(([, problem]) => problem);
}

function row(problem) {
  const anchor = linkTo(problem);
  const cells = [...columns.values()].map(([value, style], column) =>
    element("td", { className: style?.(problem) ?? "", title: value(problem) }, column ? value(problem) : anchor));
  return element("tr", { onclick: (event) => event.target === anchor || anchor.click() }, ...cells);
}

// Only one page of rows is ever in the document, so a large library costs no more than a filter and a sort.
function drawTable(state) {
  const words = (state.search ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const hasWords = (text) => words.every((word) => text.includes(word));
  const searched = (problem) =>
    (problem.searched ??= [problem.problem, problem.statement, ...problem.premises].join("\n").toLowerCase());
  const view = views.has(state.show) ? state.show : "";
  const [title, isInView] = views.get(view);
  const matches = words.length ? problems.filter((problem) => hasWords(searched(problem))) : problems;
  const shown = sorted(matches.filter(isInView), state);
  const pages = Math.max(1, Math.ceil(shown.length / ROWS));
  const page = Math.min(Math.max(parseInt(state.page) || 0, 0), pages - 1);
  const rows = shown.slice(page * ROWS, (page + 1) * ROWS);

  if ($("#search").value !== (state.search ?? "")) $("#search").value = state.search ?? "";
  $("#show").value = view;
  $("#table tbody").replaceChildren(...rows.map(row));
  $("#count").textContent = rows.length ? `${page * ROWS + 1}–${page * ROWS + rows.length} of ${shown.length}` : "No rows";
  Object.assign($("#previous"), { disabled: page === 0, onclick: () => go({ page: page - 1 }) });
  Object.assign($("#next"), { disabled: page === pages - 1, onclick: () => go({ page: page + 1 }) });
  for (const heading of $("#table thead tr").children) {
    heading.ariaSort = heading.textContent !== state.sort ? null : state.down ? "descending" : "ascending";
  }

  const hints = [];
  const hidden = words.length ? matches.length - shown.length : 0;
  if (hidden) {
    const text = `The filter “${title}” hides ${hidden} ${hidden === 1 ? "match" : "matches"}. `;
    hints.push(element("p", { id: "hidden" }, text, button("Show all matches", () => showRows({ show: "" }))));
  }
  const others = words.length ? [...new Set([...statementsOf.keys(), ...removed])] : [];
  const found = others.filter((name) => !named(name).length && hasWords(name.toLowerCase())).slice(0, 10);
  if (found.length) hints.push(element("p", { id: "others" }, "Other formulas: ", ...found.flatMap((name) => [link(name), " "])));
  $("#hints").replaceChildren(...hints);
}

// ---- The details of one name

function list(items, show) {
  const node = element("p", { className: "names" });
  const fill = (some) => node.replaceChildren(...some.flatMap((item) => [show(item), " "]));
  fill(items.slice(0, NAMES_AT_FIRST));
  if (items.length > NAMES_AT_FIRST) {
    node.append(button(`and ${items.length - NAMES_AT_FIRST} more`, () => (fill(items), node.children[NAMES_AT_FIRST].focus())));
  }
  return node;
}

function triedTable(tried) {
  const line = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  const titles = ["Premises", "Timed out", "Saturated", "Gave up", "Longest limit", "CPU time"];
  const rows = tried.map(([bound, timeouts, saturations, others, longest, cpu]) =>
    line("td", ["up to " + bound, timeouts, saturations, others, longest / 1000 + " s", cpu / 1000 + " s"]));
  return element("div", { className: "scroll" }, element("table", { className: "figures" }, line("th", titles), ...rows));
}

function subtitle(name, problem) {
  if (problem) {
    const [run, seconds] = problem.solved ?? [];
    const origin = run ? `, found in run ${run} after ${seconds.toFixed(1)} CPU s by ${strategy(problem) || problem.prover}` : "";
    return problem.status + origin + (problem.checked ? `, and checked ${CHECKS[problem.checked]}` : "");
  }
  if (removed.includes(name)) return "This theorem was proved, and has left the library since the last run.";
  const isKnown = statementsOf.has(name) || usersOf(name).length || filesWithGoal(name).length;
  return isKnown ? "A premise" : "This run has no problem of this name, and none of its proofs uses such a premise.";
}

function details(name, nth) {
  const problem = named(name)[nth] ?? named(name)[0];
  const parts = [element("h2", { id: "subject" }, name), element("p", { className: "dim" }, subtitle(name, problem))];
  const add = (title, value, show) => value?.length && parts.push(element("h3", {}, title), show(value));
  const sentence = (value) => element("p", {}, value);
  const text = (value) => element("pre", {}, value);
  const names = (items) => list(items, (item) => link(item));
  const rows = (items) => list(items, linkTo);
  const file = (path) => element("a", { href: path.split("/").map(encodeURIComponent).join("/") }, path);
  const statements = problem ? [problem.statement] : statementsOf.get(name) ?? [];
  add(statements.length > 1 ? "Statements of this name" : "Statement", statements.join("\n"), text);
  add("Cause", problem?.diagnosis?.cause, sentence);
  const { advice, retry } = problem?.diagnosis ?? {};
  const command = retry && prove && prove + retry;
  add("Next step", advice, () => element("div", {}, sentence(advice), command ? element("pre", { className: "command" }, command) : ""));
  add("Answers", problem?.answers?.join("\n"), text);
  add("Uses the newest member of an inconsistent set", problem?.suspect, names);
  add("Rests on these open theorems", problem?.rests_on, names);
  add("Premises", problem?.premises, names);
  add("Premises of its last proof", problem?.former, names);
  add("Best-ranked premises", problem?.best, names);
  add("Is the goal of", filesWithGoal(name), rows);
  const users = usersOf(problem?.goal ?? name);
  add(`Used by ${users.length} ${users.length === 1 ? "proof" : "proofs"}`, users, rows);
  add("Was used by these lost proofs", formerUsersOf(name).filter((user) => !isProved(user)), rows);
  add("What was tried", problem?.tried, triedTable);
  add(problem?.status === "CounterTheorem" ? "Refutation" : "Proof", problem?.proof, (path) => element("div", {}, file(path), problem.text ? text(problem.text) : ""));
  return parts;
}

// ---- Navigation

const current = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
let drawn;

function draw() {
  const { name, nth, ...rest } = current();
  // Rows that stay in place keep the keyboard's focus while a name is opened and closed.
  if (drawn !== address(rest)) drawTable(rest);
  drawn = address(rest);
  const dialog = $("#detail");
  if (!name) return dialog.close();
  $("#detail article").replaceChildren(...details(name, nth));
  if (!dialog.open) dialog.showModal();
  $("#close").focus();
  dialog.scrollTop = 0;
}

function go(change, method = "pushState") {
  history[method](null, "", address({ ...current(), ...change }));
  draw();
}

// Changes the filter, and moves the keyboard to the first row.
function showRows(change) {
  go({ page: 0, ...change });
  ($("#table tbody a") ?? $("#search")).focus({ preventScroll: true });
  $("#problems").scrollIntoView();
}

for (const [value, [title]] of views) $("#show").append(element("option", { value }, title));
for (const sort of columns.keys()) {
  const toggle = () => go({ sort, down: current().sort === sort && !current().down ? 1 : 0, page: 0 });
  $("#table thead tr").append(element("th", { scope: "col" }, button(sort, toggle)));
}
for (const [checked, how] of Object.entries(CHECKS)) {
  const count = problems.filter((problem) => isProved(problem) && problem.checked === checked).length;
  const show = () => showRows({ show: "checked-" + checked, search: "" });
  if (count) $("#checked").append($("#checked").firstChild ? ", " : "Checked: ", button(`${count} ${how}`, show));
}
for (const card of document.querySelectorAll("[data-show]")) {
  card.onclick = () => showRows({ show: card.dataset.show, search: "" });
}
// A link's own address has only the name, so that it can be shared. Following it keeps the table as it is.
document.addEventListener("click", (event) => {
  const target = event.target.closest("a[href^='#name=']");
  if (!target || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go({ nth: 0, ...Object.fromEntries(new URLSearchParams(target.hash.slice(1))) });
});
$("#search").oninput = () => go({ search: $("#search").value, page: 0 }, "replaceState");
$("#show").onchange = () => go({ show: $("#show").value, page: 0 });
$("#detail").onclose = () => $("#detail").open || (current().name && go({ name: "", nth: 0 }, "replaceState"));
window.onhashchange = draw;
draw();
