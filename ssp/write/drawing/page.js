"use strict";
// Ids and labels reach the page only through textContent. The drawings were escaped when they were made.

const LISTED_AT_ONCE = 100;

const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en");
const { states, others, geometry } = JSON.parse(document.body.dataset.settings);
const proteins = Array.from(document.querySelectorAll("script[data-id]"), (source) => ({
  source,
  id: source.dataset.id,
  key: source.dataset.id.toLowerCase(),
}));
let matches = proteins;
let chosen = null;
let shown = null;

function element(tag, className, text = "", style = {}) {
  const made = Object.assign(document.createElement(tag), { className, textContent: text });
  Object.assign(made.style, style);
  return made;
}

async function unpack(protein) {
  const bytes = Uint8Array.from(atob(protein.source.textContent), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

async function show(protein) {
  chosen?.button?.removeAttribute("aria-current");
  chosen = protein;
  protein.button?.setAttribute("aria-current", "true");
  const details = await unpack(protein);
  if (chosen !== protein) return;
  shown = details;
  document.title = `${protein.id} · ssp`;
  byId("id").textContent = byId("id").title = protein.id;
  byId("summary").textContent = details.summary;
  byId("overview").innerHTML = details.overview;
  byId("drawing").innerHTML = details.drawing;
  byId("main").scrollTop = 0;
  hideResidue();
}

// The list of proteins

function makeButton(protein) {
  const counts = protein.source.dataset.counts.split(",").map(Number);
  const composition = element("span", "composition");
  composition.append(...states.map((state, index) =>
    element("span", "", "", { flex: counts[index], background: state.shape === "line" ? state.tint : state.colour })));
  const button = element("button", "");
  const length = Number(protein.source.dataset.length);
  button.append(element("span", "name", protein.id), element("span", "length", number(length)), composition);
  button.title = protein.id;
  button.onclick = () => show(protein);
  return button;
}

function listMore() {
  const listed = byId("list").childElementCount;
  const next = matches.slice(listed, listed + LISTED_AT_ONCE);
  byId("list").append(...next.map((protein) => (protein.button ??= makeButton(protein))));
}

function search() {
  const wanted = byId("search").value.trim().toLowerCase();
  matches = proteins.filter((protein) => protein.key.includes(wanted));
  matches.sort((a, b) => (b.key === wanted) - (a.key === wanted));
  const total = `${number(proteins.length)} proteins`;
  byId("count").textContent = wanted ? `${number(matches.length)} of ${total}` : total;
  byId("list").replaceChildren();
  listMore();
  if (matches.length && (wanted || !chosen) && matches[0] !== chosen) show(matches[0]);
}

byId("search").oninput = search;
byId("list").onscroll = ({ target }) => {
  if (target.scrollTop + 2 * target.clientHeight > target.scrollHeight) listMore();
};
byId("browser").onkeydown = (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const next = step && matches[matches.indexOf(chosen) + step];
  if (!next) return;
  event.preventDefault();
  while (!next.button?.isConnected) listMore();
  next.button.scrollIntoView({ block: "nearest" });
  show(next);
};

// The residue under the pointer

const zoom = () => byId("canvas").getBoundingClientRect().width / geometry.width;
const rowHeight = () => byId("drawing").firstElementChild.getBoundingClientRect().height;

function residueAt({ clientX, clientY }) {
  const box = byId("canvas").getBoundingClientRect();
  const column = Math.floor(((clientX - box.left) / zoom() - geometry.left) / geometry.cell);
  const index = Math.floor((clientY - box.top) / rowHeight()) * geometry.columns + column;
  return column >= 0 && column < geometry.columns && index >= 0 && index < shown.sequence.length ? index : null;
}

function markResidue(index) {
  const x = geometry.left + (index % geometry.columns) * geometry.cell;
  const y = (Math.floor(index / geometry.columns) + 0.13) * rowHeight();
  Object.assign(byId("cursor").style, {
    transform: `translate(${x * zoom()}px, ${y}px)`,
    width: `${geometry.cell * zoom()}px`,
    height: `${0.77 * rowHeight()}px`,
  });
  byId("cursor").hidden = false;
}

function describeResidue(index) {
  const line = (name, value, background = "none") => [
    element("span", "", name),
    element("span", "bar", "", { width: `${Math.min(100 * value, 100)}%`, background }),
    element("span", "value", value),
  ];
  const share = (row) => (shown.hundredths[row][index] / 100).toFixed(2);
  const state = states.find(({ letter }) => letter === shown.labels[index]);
  const other = ({ caption, names, places }, track) => {
    const value = shown.others[track][index];
    const text = names ? value : (value / 10 ** places).toFixed(places);
    return [element("span", "", caption), element("span", "", names?.[value]), element("span", "value", text)];
  };
  byId("tooltip").replaceChildren(
    element("span", "title", `${shown.sequence[index]}${index + 1}${state ? ` · ${state.name}` : ""}`),
    ...states.flatMap(({ name, colour }, row) => line(name, share(row), colour)),
    ...(state ? line("confidence", share(states.length), state.tint) : []),
    ...line("ambiguity", (shown.ambiguityThousandths[index] / 1000).toFixed(3)),
    ...others.flatMap(other),
  );
}

function hideResidue() {
  byId("cursor").hidden = byId("tooltip").hidden = true;
}

byId("canvas").onpointermove = byId("canvas").onpointerdown = (event) => {
  const index = shown && residueAt(event);
  if (index === null) return hideResidue();
  markResidue(index);
  describeResidue(index);
  const tooltip = byId("tooltip");
  tooltip.hidden = false;
  const beside = (at, size, limit) => Math.max(0, at + 18 + size > limit ? at - 18 - size : at + 18);
  const x = beside(event.clientX, tooltip.offsetWidth, innerWidth);
  const y = beside(event.clientY, tooltip.offsetHeight, innerHeight);
  tooltip.style.transform = `translate(${x}px, ${y}px)`;
};
byId("canvas").onmouseleave = hideResidue;

byId("overview").onclick = ({ clientX }) => {
  const box = byId("overview").getBoundingClientRect();
  const length = shown.sequence.length;
  markResidue(Math.min(Math.floor(((clientX - box.left) / box.width) * length), length - 1));
  byId("cursor").scrollIntoView({ block: "center" });
};

// The heading lines up with the first and last residue of a row.
const margin = (units) => `${(100 * units) / geometry.width}%`;
document.body.style.setProperty("--left", margin(geometry.left));
document.body.style.setProperty("--right", margin(geometry.width - geometry.left - geometry.columns * geometry.cell));
byId("browser").hidden = proteins.length === 1;
search();
