"use strict";
// Users' text enters the page only as text nodes and attribute values, never as markup.

const PAGE = 20;
const KINDS = new Map([
  ["label", ["Wrong labels", "These look like another class. The worst come first."]],
  ["outlier", ["Outliers", "These look like no class. Drop junk, and keep what is merely unusual."]],
  ["disagreement", ["Copies that disagree", "Each is a copy of a sample with another label."]],
  ["leak", ["Copied in the test set", "Each of these training samples is also a test sample."]],
  ["copy", ["Copies", "Each repeats an earlier training sample."]],
  ["unlabelled", ["To label", "Choose a class for each, or type a new one. The most useful come first."]],
]);

const byId = (id) => document.getElementById(id);
const content = JSON.parse(byId("content").textContent);
const { samples, columns } = content;
const typical = new Map(content.typical);
const classes = new Set(content.classes);
const lists = new Map(
  [...KINDS.keys()]
    .map((kind) => [kind, content.questions.filter((question) => question.kind === kind)])
    .filter(([, questions]) => questions.length),
);
const asked = new Set(content.questions.map((question) => question.source));
const storageKey = `samplesift ${content.name}`;

// From a sample's position to {action, label}. A sample in several lists has one decision.
let decisions = new Map();
let kind = lists.keys().next().value;
let position = 0;

const list = () => lists.get(kind) ?? [];
const pageStart = () => position - (position % PAGE);
const counted = (number) => number.toLocaleString("en");

// Remembering and saving

function recall() {
  try {
    const stored = JSON.parse(localStorage.getItem(storageKey));
    decisions = new Map(stored?.decisions);
    return stored;
  } catch {
    byId("unstored").hidden = false;
  }
}

function remember() {
  try {
    localStorage.setItem(storageKey, JSON.stringify({ decisions: [...decisions], kind, position }));
  } catch {
    byId("unstored").hidden = false;
  }
}

// Text that a spreadsheet would run as a formula gets an apostrophe, which samplesift takes off.
function csvCell(text) {
  const isFormula = /^[=+\-@\t\r]./s.test(text) && !/^[+-](\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text);
  const safe = isFormula ? `'${text}` : text;
  return /[",\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

function save() {
  const rows = [...decisions]
    .sort(([a], [b]) => a - b)
    .map(([at, { action, label }]) => [samples[at].source, action, label, samples[at].digest]);
  const lines = [["source", "action", "label", "digest"], ...rows].map((row) => row.map(csvCell));
  const file = new Blob([lines.join("\n"), "\n"], { type: "text/csv;charset=utf-8" });
  element("a", { href: URL.createObjectURL(file), download: "fixes.csv" }).click();
}

// Deciding and moving

function record(question, action, label = question.label) {
  if (!action) decisions.delete(question.source);
  else if (action === "relabel" && label === question.label) record(question, "keep");
  else decisions.set(question.source, { action, label });
}

function decide(at, action, label) {
  record(list()[at], action, label);
  go(action ? at + 1 : at);
}

function go(to, toKind = kind) {
  kind = toKind;
  position = Math.max(0, Math.min(to, list().length - 1));
  remember();
  draw();
  document.querySelector(".current")?.scrollIntoView({ block: "nearest" });
}

function goToUndecided() {
  for (const name of [kind, ...lists.keys()]) {
    const at = lists.get(name)?.findIndex((question) => !decisions.has(question.source));
    if (at >= 0) return go(at, name);
  }
}

// The buttons of a question, each with its key.
function choices(question) {
  const { label, suggested } = question;
  const offered = [];
  if (question.kind !== "unlabelled") offered.push({ key: "K", words: ["Keep"], action: "keep" });
  if (suggested && suggested !== label) {
    const words = [label ? "Relabel as " : "Label as ", userText(suggested)];
    offered.push({ key: "R", words, action: "relabel", label: suggested });
  }
  if (question.kind === "unlabelled" && classes.size <= 10) {
    const names = [...classes];
    const areDigits = names.every((name) => /^\d$/.test(name));
    names.forEach((name, at) => {
      const key = areDigits ? name : `${(at + 1) % 10}`;
      offered.push({ key, words: [userText(name)], action: "relabel", label: name });
    });
  }
  offered.push({ key: "D", words: ["Drop"], action: "drop" });
  if (decisions.has(question.source)) offered.push({ key: "U", words: ["Undo"] });
  return offered;
}

function press(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input")) return;
  const key = event.key.length === 1 ? event.key.toUpperCase() : event.key;
  const choice = list().length && choices(list()[position]).find((one) => one.key === key);
  const act = choice ? () => decide(position, choice.action, choice.label) : {
    ArrowDown: () => go(position + 1),
    ArrowUp: () => go(position - 1),
    ArrowRight: () => byId("later").click(),
    ArrowLeft: () => byId("earlier").click(),
    L: () => document.querySelector(".current input")?.focus(),
    N: goToUndecided,
    S: save,
  }[key];
  if (act) {
    event.preventDefault();
    act();
  }
}

// Drawing. Only one page of cards exists at a time.

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function userText(text, className = "") {
  return element("bdi", { className }, text);
}

function button(words, onclick, isPressed = null) {
  return element("button", { onclick, ariaPressed: isPressed }, ...words);
}

// The sample, and what to compare it with: each part has a style, a heading and samples.
function parts(question) {
  const { label, suggested, copy } = question;
  const heading = label ? ["Labelled ", userText(label)] : ["No label yet"];
  const found = [["own", heading, [question.source]]];
  if (copy !== null) {
    const other = kind === "leak" ? "Test sample" : "Its copy";
    found.push(["copy", [`${other}, labelled `, userText(question.copy_label)], [copy]]);
  }
  for (const name of new Set([label, suggested])) {
    const others = (typical.get(name) ?? []).filter((at) => at !== question.source);
    if (others.length) found.push(["typical", ["Typical ", userText(name)], others]);
  }
  return found;
}

function figure(sample) {
  const title = sample.source;
  if (sample.image) return element("img", { src: sample.image, alt: title, title });
  return element("blockquote", { title }, userText(sample.text ?? title));
}

function panels(question) {
  const className = samples[question.source].image ? "panels" : "panels texts";
  const sections = parts(question).map(([style, heading, shown]) =>
    element("section", { className: style },
      element("h2", {}, ...heading), ...shown.map((at) => figure(samples[at]))));
  return element("div", { className }, ...sections);
}

function rows(question) {
  const cells = (tag, texts) => texts.map((text) => element(tag, {}, userText(text)));
  const bodies = parts(question).map(([style, heading, shown]) =>
    element("tbody", { className: style }, ...shown.map((at, line) =>
      element("tr", { title: samples[at].source },
        element("th", {}, ...(line ? [] : heading)), ...cells("td", samples[at].cells ?? [])))));
  const head = element("thead", {}, element("tr", {}, ...cells("th", ["", ...columns])));
  return element("div", { className: "rows" }, element("table", {}, head, ...bodies));
}

function classField(at) {
  const field = element("input", { placeholder: "Type a class and Enter (L)", ariaLabel: "Class" });
  field.setAttribute("list", "classes");
  field.onkeydown = (event) => {
    const name = classes.has(field.value) ? field.value : field.value.trim();
    if (event.key === "Escape") field.blur();
    else if (event.key === "Enter" && !event.isComposing && name) decide(at, "relabel", name);
  };
  return field;
}

function verdict(decision) {
  if (decision?.action !== "relabel") return [{ keep: "Kept", drop: "Dropped" }[decision?.action] ?? ""];
  const isNew = !content.classes.includes(decision.label);
  return ["Now ", userText(decision.label), isNew ? " (a new class)" : ""];
}

function card(question, at) {
  const sample = samples[question.source];
  const decision = decisions.get(question.source);
  const buttons = choices(question).map(({ key, words, action, label = question.label }) =>
    button([...words, " ", element("kbd", {}, key)], () => decide(at, action, label),
      Boolean(action) && decision?.action === action && decision.label === label));
  const heading = element("div", { className: "heading" },
    userText(sample.source, "source"),
    ...(question.copy === null ? [] : [" and ", userText(samples[question.copy].source)]),
    element("span", { className: "score" }, question.score === null ? "" : `score ${question.score.toFixed(2)}`),
    element("span", { className: "verdict" }, ...verdict(decision)));
  const onclick = (event) => {
    if (at !== position && !event.target.closest("button, input") && getSelection().isCollapsed) go(at);
  };
  return element("article", { className: `${decision?.action ?? ""} ${at === position ? "current" : ""}`, onclick },
    heading, sample.cells ? rows(question) : panels(question),
    element("div", { className: "actions" }, ...buttons, classField(at)));
}

// One button decides all that is left of a list, in the way that the audit would.
function decideRestButton() {
  const rest = list().filter((question) => !decisions.has(question.source));
  if (!rest.length || kind === "unlabelled" || kind === "disagreement") return "";
  const words = `Drop the ${counted(rest.length)} undecided of this list`;
  return button([words], () => {
    if (!confirm(`${words}?`)) return;
    rest.forEach((question) => record(question, "drop"));
    go(position);
  });
}

// A card is made anew only when what it shows has changed, so a key is answered at once.
function drawCards(shown, start) {
  const cards = byId("cards");
  while (cards.children.length > shown.length) cards.lastChild.remove();
  shown.forEach((question, slot) => {
    const at = start + slot;
    const state = JSON.stringify([kind, at, at === position, decisions.get(question.source), classes.size]);
    const old = cards.children[slot];
    if (old?.dataset.state === state) return;
    const made = card(question, at);
    made.dataset.state = state;
    if (old) old.replaceWith(made);
    else cards.append(made);
  });
}

function draw() {
  const known = classes.size;
  for (const { label } of decisions.values()) if (label) classes.add(label);
  if (classes.size > known || !byId("classes").children.length) {
    byId("classes").replaceChildren();
    for (const value of classes) byId("classes").append(element("option", { value }));
  }
  byId("kinds").replaceChildren(...[...lists].map(([name, questions]) =>
    button([`${KINDS.get(name)[0]} (${counted(questions.length)})`], () => go(0, name), name === kind)));
  const start = pageStart();
  const shown = list().slice(start, start + PAGE);
  drawCards(shown, start);
  byId("advice").textContent = KINDS.get(kind)?.[1] ?? "There is nothing to review.";
  byId("progress").textContent = `${counted(decisions.size)} of ${counted(asked.size)} decided`;
  byId("place").textContent = shown.length
    ? `${counted(start + 1)}–${counted(start + shown.length)} of ${counted(list().length)}` : "";
  byId("earlier").disabled = start === 0;
  byId("later").disabled = start + PAGE >= list().length;
  byId("all").replaceChildren(decideRestButton());
}

byId("save").onclick = save;
byId("earlier").onclick = () => go(pageStart() - PAGE);
byId("later").onclick = () => go(pageStart() + PAGE);
byId("undecided").onclick = goToUndecided;
addEventListener("keydown", press);
addEventListener("storage", () => {  // the same page in another tab
  recall();
  draw();
});

const stored = recall();
if (stored) go(stored.position, stored.kind);
else draw();
