// The address after `#` is the whole state: every control writes it, and `render` reads it.
// Text from the corpus enters the page only as text nodes, or in the server's escaped SVG.

const $ = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const state = () => new URLSearchParams(location.hash.slice(1));
const tab = () => (Object.hasOwn(VIEWS, state().get("tab")) ? state().get("tab") : "search");
const number = (n) => n.toLocaleString("en");
const counted = (n, one, many = one + "s") => `${number(n)} ${n === 1 ? one : many}`;
const graphs = (n) => counted(n, about.attributes.includes("sentence") ? "document" : "sentence");
const PAGE = 10, MOST_COLUMNS = 40;
const VIEWS = { search, rewrite, model };
let running = new AbortController(), about, trained, typing;

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function go(changes) {
  const next = state();
  for (const [name, values] of Object.entries({ page: [], ...changes })) {
    next.delete(name);
    for (const value of [values].flat()) if (value || name === "value") next.append(name, value);
  }
  if (`${next}` !== `${state()}`) history.pushState(null, "", `#${next}`);
  render();
}

async function fetched(action, fields, signal) {
  const response = await fetch(`api/${action}?${fields}`, { signal });
  if (response.status === 414) throw { cause: "this is too long for the page; give it to serve with --rules" };
  if (!response.ok) throw await response.json();
  return response;
}

function request(fields = state()) {
  if (tab() === "search") fields.set("rules", fields.get("predicates") ?? "");
  else fields.delete("pattern");
  fields.delete("predicates");
  return fields;
}

async function ask(action, signal) {
  const answer = await (await fetched(action, request(), signal)).json();
  const known = $("warnings").textContent.split("\n").filter(Boolean);
  $("warnings").textContent = [...new Set([...known, ...answer.warnings])].join("\n");
  return answer;
}

function save(name, content) {
  const href = URL.createObjectURL(content);
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

// Mistakes

function underline(box, place) {
  const lines = box.value.split("\n"), copy = box.previousElementSibling;
  if (!place || place.line > lines.length) return copy.replaceChildren(box.value + " ");
  const start = [...lines.slice(0, place.line - 1).map((line) => line + "\n").join("")].length + place.column - 1;
  const text = [...box.value + " "], end = start + Math.max(place.width, 1);
  const [before, wrong, after] = [[0, start], [start, end], [end]].map((cut) => text.slice(...cut).join(""));
  copy.replaceChildren(before, make("mark", {}, wrong), after);
}

function clearErrors() {
  all(".error").forEach((element) => element.replaceChildren());
  all("textarea").forEach((box) => underline(box));
}

function report(error) {
  if (error.name === "AbortError") return;
  const path = error.place?.path ?? "";
  const id = path === "<pattern>" ? "pattern" : !path.endsWith("<rules>") ? "" : tab() === "search" ? "predicates" : "rules";
  const cause = error.cause ?? `the workbench does not answer (${error.message})`;
  const where = id || !path ? "" : path === "<expression>" ? `${error.place.text}: ` : `${path}:${error.place.line}: `;
  $(id ? `${id}-error` : "error").textContent = [where + cause, error.hint].filter(Boolean).join("\n");
  if (id) underline($(id), error.place);
}

async function check() {
  const current = () => `${request(new URLSearchParams(typed()))}`;
  const asked = current();
  try {
    const { objects } = await (await fetched("check", asked)).json();
    const keys = objects.flatMap((name) => about.attributes.map((key) => `${name}.${/^[\w.]+$/.test(key) ? key : JSON.stringify(key)}`));
    $("keys").replaceChildren(...keys.map((key) => new Option(key)));
  } catch (error) {
    if (asked === current()) report(error);
  }
}

// Pictures

function picture({ svg, notes }, caption) {
  const lines = notes.map((note) => make("code", { className: "note" }, note));
  const title = caption ? [make("figcaption", {}, caption)] : [];
  return make("figure", {}, ...title, make("div", { className: "picture", innerHTML: svg }), ...lines);
}

const sides = ([left, right]) => make("div", { className: "sides" }, picture(left, "left side"), picture(right, "right side"));

function card(content) {
  const words = content.words.flatMap(([form, marked]) => [marked ? make("mark", {}, form) : form, " "]);
  const download = () => save(`${content.title}.svg`, new Blob([content.svg], { type: "image/svg+xml" }));
  const apart = content.sides && $("apart").checked;
  return make("article", {},
    make("div", {}, make("bdi", {}, content.title), make("button", { onclick: download, disabled: !content.svg }, "SVG")),
    make("p", { className: "sentence", dir: "auto" }, ...words),
    ...(apart ? [picture(content.sides[0], "before"), picture(content.sides[1], "after")] : [picture(content)]));
}

function showCards({ cards, more }) {
  const page = Number(state().get("page") ?? 1);
  $("cards").replaceChildren(...cards.map(card));
  document.querySelector("main").ariaBusy = false;
  for (const frame of all("#cards .picture")) {
    const focus = frame.querySelector(".changed") ?? frame.querySelector(".marked");
    const shift = focus ? focus.getBoundingClientRect().x - frame.getBoundingClientRect().x : 0;
    if (shift > frame.clientWidth * 0.7) frame.scrollLeft = shift - frame.clientWidth / 3;
  }
  $("pages").hidden = !more && page === 1;
  [$("page").value, $("previous").disabled, $("next").disabled] = [page, page === 1, !more];
}

const showLastPage = (count) => ($("last").textContent = `of ${number(Math.ceil(count / PAGE))}`);

// Tables

function choice(values, text) {
  const value = values.map((v) => (v === null ? "" : `=${v}`));
  const chosen = JSON.stringify(value) === JSON.stringify(state().getAll("value"));
  return make("button", { ariaPressed: chosen, onclick: () => go({ value: chosen ? [] : value }) }, text);
}

const shown = (value) => (value === null ? make("i", {}, "absent") : make("bdi", {}, value));
const row = (...cells) => make("tr", {}, ...cells);
const heading = (content, className = "") => make("th", { className }, content);
const figure = (content) => make("td", { className: "number" }, content);

function frequencies(keys, rows) {
  return [row(...keys.map((key) => heading(key)), heading("count", "number")), ...rows.map((cells) => {
    const values = cells.slice(0, -1), count = cells.at(-1);
    const bar = make("td", {}, make("meter", { max: rows[0].at(-1), value: count }));
    return row(...values.map((value) => make("td", {}, choice(values, shown(value)))), figure(number(count)), bar);
  })];
}

function crossed(keys, rows) {
  const [down, across] = [0, 1].map((side) => [...new Set(rows.map((cells) => cells[side]))]);
  if (across.length > MOST_COLUMNS) return frequencies(keys, rows);
  const counts = new Map(rows.map(([a, b, count]) => [JSON.stringify([a, b]), count]));
  const cell = (...values) => {
    const count = counts.get(JSON.stringify(values));
    return figure(count ? choice(values, number(count)) : "");
  };
  return [
    row(heading(`${keys[0]} ↓  ${keys[1]} →`), ...across.map((value) => heading(shown(value), "number"))),
    ...down.map((a) => row(heading(shown(a)), ...across.map((b) => cell(a, b)))),
  ];
}

// The three views

async function search(signal) {
  const keys = [...new Set(state().getAll("key"))];
  if (!state().get("pattern")) return "Write a pattern, or choose an example.";
  showCards(await ask("matches", signal));
  $("status").textContent = "Counting…";
  const { matches, sentences } = await ask("count", signal);
  showLastPage(matches);
  if (keys.length && matches) {
    const { rows, size } = await ask("groups", signal), scrolled = document.querySelector(".table")?.scrollTop;
    const table = make("div", { className: "table" }, make("table", {}, ...(keys.length === 2 ? crossed : frequencies)(keys, rows)));
    const cut = size > rows.length ? `, of which the ${number(rows.length)} largest are shown` : "";
    $("summary").replaceChildren(make("small", {}, `${counted(size, "group")}${cut}. Click one to see its matches.`), table);
    table.scrollTop = scrolled;
  } else $("summary").replaceChildren();
  [$("export-matches").disabled, $("export-groups").disabled] = [false, !keys.length];
  const where = state().getAll("value").map((value, place) => `${keys[place]} is \u2068${value ? value.slice(1) : "absent"}\u2069`);
  return `${counted(matches, "match", "matches")} in ${graphs(sentences)}${where.length ? " where " : ""}${where.join(" and ")}`;
}

async function rewrite(signal) {
  const answer = await ask("preview", signal);
  $("summary").replaceChildren(...answer.rules.map((rule) => {
    const tally = ["applied", "dropped", "skipped"].filter((what, place) => rule[what] || !place).map((what) => `${number(rule[what])} ${what}`);
    return make("details", { open: answer.rules.length < 3 }, make("summary", {}, `${rule.name} `, make("small", {}, tally.join(", "))), sides(rule.sides));
  }));
  showCards(answer);
  showLastPage(answer.sentences);
  return `${graphs(answer.sentences)} would change`;
}

function listRules() {
  const name = state().get("name") ?? trained[0]?.name;
  $("trained").replaceChildren(...trained.filter((rule) => rule.text.includes($("filter").value)).map((rule) =>
    make("button", { ariaCurrent: rule.name === name, onclick: () => go({ name: rule.name }) },
      `${rule.name} `, make("small", {}, record(rule)), make("code", {}, rule.text.slice(rule.text.indexOf(":") + 1).trim().replace(/\s+/g, " ")))));
}

function record({ count, precision, is_held_out, counts_places, provisional }) {
  if (count === null) return "";
  const share = precision === null ? "" : `, ${is_held_out === false ? "training" : "held-out"} precision ${precision.toFixed(1)}%`;
  return `count ${number(count)}${share}${counts_places ? ", by place alone" : provisional ? ", provisional" : ""}`;
}

function valueTable(title, counts) {
  const rows = Object.entries(counts).sort(([, a], [, b]) => b - a)
    .map(([value, count]) => row(figure(number(count)), make("td", {}, value || "(none)")));
  return rows.length ? [make("h2", {}, title), make("table", {}, ...rows)] : [];
}

async function model(signal) {
  trained ??= (await ask("model", signal)).rules;
  listRules();
  if (!trained.length) return "There are no trained rules.";
  if (!state().has("name")) history.replaceState(null, "", `#${state()}&${new URLSearchParams({ name: trained[0].name })}`);
  const answer = await ask("uses", signal), rule = trained.find(({ name }) => name === state().get("name"));
  const features = [...rule.features_for, ...rule.features_against].map(([words, weight]) =>
    row(figure(`${weight > 0 ? "+" : ""}${weight.toFixed(2)}`), make("td", {}, words)));
  $("summary").replaceChildren(
    make("pre", {}, rule.text.replace(/\n\s*/g, "\n    ")), sides(answer.sides),
    ...(rule.example ? [make("h2", {}, "From the training data"), make("bdi", {}, rule.example)] : []),
    ...valueTable("The values of ?", rule.values),
    ...Object.entries(rule.provisional?.values ?? {}).flatMap(([name, counts]) => valueTable(`Provisional ${name}: the gold has`, counts)),
    ...(features.length ? [make("h2", {}, "The strongest features"), make("table", {}, ...features)] : []));
  showCards(answer);
  return `${rule.name} applies ${counted(answer.count, "time")} in the first ${graphs(answer.tried)}`;
}

async function render() {
  running.abort();
  clearTimeout(typing);
  const { signal } = (running = new AbortController()), fields = state(), main = document.querySelector("main");
  for (const id of ["pattern", "predicates", "rules"]) $(id).value = fields.get(id) ?? "";
  [$("key1").value = "", $("key2").value = ""] = fields.getAll("key");
  $("show").value = fields.getAll("show").join(" ");
  $("definitions").open ||= fields.has("predicates");
  $("run").textContent = { search: "Search", rewrite: "Preview", model: "Show" }[tab()];
  for (const part of all("[data-on]")) part.hidden = !part.dataset.on.includes(tab());
  for (const button of all("[data-tab]")) button.ariaCurrent = button.dataset.tab === tab();
  if (main.dataset.view !== tab() || !fields.has("pattern")) clearResults();
  clearErrors();
  [main.dataset.view, main.ariaBusy, main.scrollTop] = [tab(), true, 0];
  [$("status").textContent, $("warnings").textContent, $("last").textContent] = ["Working…", "", ""];
  [$("stop").disabled, $("export-matches").disabled, $("export-groups").disabled] = [false, true, true];
  try {
    $("status").textContent = await VIEWS[tab()](signal);
    check();
  } catch (error) {
    if (signal !== running.signal) return;
    $("status").textContent = signal.aborted ? "Stopped" : "";
    $("summary").replaceChildren();
    if (main.ariaBusy === "true") clearResults();
    report(error);
  }
  $("stop").disabled = true;
}

function clearResults() {
  $("cards").replaceChildren();
  $("summary").replaceChildren();
  $("pages").hidden = true;
}

// Controls

const typed = () => ({ pattern: $("pattern").value, predicates: $("predicates").value, rules: $("rules").value });
$("form").onsubmit = (event) => {
  event.preventDefault();
  const key = [...new Set([$("key1").value.trim(), $("key2").value.trim()])];
  go({ ...typed(), key, value: [], show: $("show").value.split(/[\s,]+/) });
};
for (const box of all("textarea")) {
  box.oninput = () => {
    clearErrors();
    clearTimeout(typing);
    typing = setTimeout(check, 600);
  };
  box.onkeydown = (event) => {
    const submits = event.ctrlKey || event.metaKey || (box.id === "pattern" && !event.shiftKey);
    if (event.key !== "Enter" || event.isComposing || !submits) return;
    event.preventDefault();
    $("form").requestSubmit();
  };
}
for (const button of all("[data-tab]")) {
  const { tab } = button.dataset;
  button.onclick = () => go({ ...typed(), tab, rules: $("rules").value || (tab === "rewrite" ? about.rule : "") });
}
for (const what of ["matches", "groups"]) {
  $(`export-${what}`).onclick = () =>
    fetched(`export_${what}`, request()).then(async (response) => save(`${what}.tsv`, await response.blob())).catch(report);
}
$("previous").onclick = () => go({ page: $("page").valueAsNumber - 1 });
$("next").onclick = () => go({ page: $("page").valueAsNumber + 1 });
$("page").onchange = () => go({ page: Math.max(1, Math.floor($("page").valueAsNumber)) });
$("stop").onclick = () => running.abort();
$("apart").onchange = () => go({ ...typed(), page: state().getAll("page") });
$("filter").oninput = listRules;
$("link").hidden = !navigator.clipboard;
$("link").onclick = async () => {
  await navigator.clipboard.writeText(location.href);
  $("link").textContent = "Copied";
  setTimeout(() => ($("link").textContent = "Copy link"), 1200);
};
onpopstate = render;

about = await (await fetched("about", "")).json();
document.title = `${about.names.join(" ")} · logicgraph`;
$("corpus").textContent = `${graphs(about.sentences)}, ${counted(about.words, "word")} · ${about.names.join(" ")}`;
document.querySelector("[data-tab=model]").hidden = !about.has_model;
$("attributes").append(...about.attributes.map((name) => new Option(name)));
$("examples").append(...about.patterns.map(([title, pattern, ...key]) =>
  make("button", { onclick: () => go({ pattern, key, value: [] }) }, title, make("code", {}, pattern))));
render();
