"use strict";
// Only one page of rows is ever in the document, so the size of a library costs nothing but a filter and a sort.
const PAGE = 25;
const $ = (selector) => document.querySelector(selector);
const problems = JSON.parse($("#data").textContent);
problems.forEach((problem, place) => (problem.place = place));
const byName = new Map(problems.map((problem) => [problem.problem, problem]));

const isOpen = (problem) => ["Timeout", "GaveUp", "NotTried"].includes(problem.status);
const attempts = (problem) => (problem.tried ?? []).reduce((sum, row) => sum + row[1] + row[2] + row[3], 0);
const note = (problem) => (problem.suspect ? "suspect" : problem.rests_on ? "rests on open" : "");

const views = new Map([
  ["all", ["All", () => true]],
  ["proved", ["Proved", (problem) => problem.proof]],
  ["open", ["Still open", (problem) => isOpen(problem) && !problem.change]],
  ["new", ["New", (problem) => problem.change === "new"]],
  ["repaired", ["Repaired", (problem) => problem.change === "repaired"]],
  ["lost", ["Lost", (problem) => problem.change === "lost"]],
  ["resting", ["Resting on an open theorem", (problem) => problem.rests_on]],
  ["suspect", ["Using a suspect premise", (problem) => problem.suspect]],
]);
for (const status of new Set(problems.map((problem) => problem.status))) {
  views.set(status, [status, (problem) => problem.status === status]);
}

// Each column's title, its value, and the class of its cell.
const columns = [
  ["Problem", (problem) => problem.problem],
  ["Status", (problem) => problem.status, (problem) => (problem.proof ? "proved" : isOpen(problem) ? "dim" : "lost")],
  ["Change", (problem) => problem.change ?? "", (problem) => problem.change],
  ["Note", note, () => "note"],
  ["Premises", (problem) => (problem.proof ? problem.premises.length : "")],
  ["Strategy", (problem) => problem.strategy ?? ""],
  ["Failures", (problem) => attempts(problem) || ""],
];

// Strings among the children become text nodes, so nothing of the user's is ever read as markup.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const link = (problem, text) => element("a", { href: "#" + problem.place }, text);
let [sorted, shown, first] = [problems, problems, 0];

function draw() {
  const row = (problem) => {
    const cells = columns.map(([, value, style], column) =>
      element("td", { className: style?.(problem) ?? "" }, column ? value(problem) : link(problem, problem.problem)));
    return element("tr", { title: problem.problem, onclick: () => (location.hash = problem.place) }, ...cells);
  };
  const last = Math.min(first + PAGE, shown.length);
  $("#table tbody").replaceChildren(...shown.slice(first, last).map(row));
  $("#count").textContent = shown.length ? `${first + 1}–${last} of ${shown.length}` : "None";
  $("#back").disabled = first === 0;
  $("#on").disabled = last === shown.length;
}

function filter() {
  const words = $("#search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const [, isInView] = views.get($("#show").value);
  const text = (problem) =>
    (problem.searched ??= [problem.problem, problem.statement, ...problem.premises].join("\n").toLowerCase());
  shown = sorted.filter((problem) => isInView(problem) && words.every((word) => text(problem).includes(word)));
  first = 0;
  draw();
}

function sortBy(heading, value) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.children) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const compare = (left, right) => (left === "") - (right === "") || sign * ((left > right) - (left < right));
  const keyed = problems.map((problem) => [value(problem), problem]);
  sorted = keyed.sort(([left], [right]) => compare(left, right)).map(([, problem]) => problem);
  filter();
}

function triedTable(tried) {
  const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  const titles = ["Premises", "Timed out", "Saturated", "Gave up", "Longest limit", "CPU time"];
  const rows = tried.map(([bound, timeouts, saturations, others, longest, cpu]) =>
    row("td", ["up to " + bound, timeouts, saturations, others, longest / 1000 + " s", cpu / 1000 + " s"]));
  return element("table", { className: "figures" }, row("th", titles), ...rows);
}

function describe(problem) {
  const parts = [];
  const add = (title, value, show) => value?.length && parts.push(element("h3", {}, title), show(value));
  const text = (value) => element("pre", {}, value);
  const name = (it) => (byName.has(it) ? link(byName.get(it), it) : element("span", {}, it));
  const names = (list) => element("p", { className: "names" }, ...list.flatMap((it) => [name(it), " "]));
  const file = (path) => element("a", { href: path.split("/").map(encodeURIComponent).join("/") }, path);
  add("Statement", problem.statement, text);
  add("Error", problem.error, text);
  add("Answers", problem.answers?.join("\n"), text);
  add("Uses the newest of contradictory premises", problem.suspect, names);
  add("Rests on these open theorems", problem.rests_on, names);
  add("Premises", problem.premises, names);
  add("Premises of its last proof", problem.former, names);
  add("Best premises", problem.best, names);
  add("What was tried", problem.tried, triedTable);
  add("Proof", problem.proof, (path) => element("div", {}, file(path), problem.text ? text(problem.text) : ""));
  const [run, seconds] = problem.solved ?? [];
  const origin = run ? `, solved in run ${run} after ${seconds.toFixed(1)} CPU s, by ${problem.prover}` : "";
  return [element("h2", {}, problem.problem), element("p", { className: "dim" }, problem.status + origin), ...parts];
}

function openChosen() {
  const problem = /^#\d+$/.test(location.hash) && problems[location.hash.slice(1)];
  if (!problem) return $("#detail").close();
  $("#detail article").replaceChildren(...describe(problem));
  if (!$("#detail").open) $("#detail").showModal();
  $("#detail").scrollTop = 0;
}

for (const [value, [title]] of views) $("#show").append(element("option", { value }, title));
for (const [title, value] of columns) {
  const heading = element("th", { onclick: () => sortBy(heading, value) }, element("button", { className: "link" }, title));
  $("#table thead tr").append(heading);
}
for (const button of document.querySelectorAll("[data-show], [data-search]")) {
  button.onclick = () => {
    $("#show").value = button.dataset.show ?? "all";
    $("#search").value = button.dataset.search ?? "";
    filter();
    $("#problems").scrollIntoView();
  };
}
$("#search").oninput = $("#show").onchange = filter;
$("#back").onclick = () => ((first -= PAGE), draw());
$("#on").onclick = () => ((first += PAGE), draw());
$("#detail").onclose = () => $("#detail").open || history.replaceState(null, "", "#closed");
window.onhashchange = openChosen;
filter();
openChosen();
