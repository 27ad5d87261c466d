// The open protein, in rows that fit the window. Only those in sight are filled, so that titin opens at once.

let shown = null;
const view = { columns: 0, zoom: 1, rowHeight: 0 };

const inSight = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    const svg = isIntersecting && target.isConnected && image([row(shown, target.start, view.columns)], view);
    target.innerHTML = svg || "";
  }
}, { root: document, rootMargin: "100%", scrollMargin: "100%" });

function layOut() {
  const width = byId("canvas").getBoundingClientRect().width;
  if (!width) return; // it is being printed
  // Letters may shrink a little, if that makes room for another block.
  const blocks = Math.floor((width / 0.95 - widthOf(0)) / (geometry.block * geometry.cell));
  view.columns = geometry.block * Math.max(1, Math.min(blocks, 10));
  view.zoom = width / widthOf(view.columns);
  view.rowHeight = Math.ceil(shown.sheet.height * view.zoom);
  const sizes = { left: geometry.left * view.zoom, right: geometry.right * view.zoom, row: view.rowHeight };
  for (const [name, size] of Object.entries(sizes)) byId("main").style.setProperty(`--${name}`, `${size}px`);
  byId("overview").innerHTML = image([stretched(shown.overview, view.columns * geometry.cell)], view);
  inSight.disconnect();
  byId("rows").replaceChildren();
  for (let start = 0; start < shown.length; start += view.columns) {
    inSight.observe(byId("rows").appendChild(Object.assign(document.createElement("div"), { start })));
  }
}

// The residues of the first and the last row in the window.
function inWindow() {
  const { top } = byId("canvas").getBoundingClientRect();
  const rowAt = (y) => Math.floor((y - top) / view.rowHeight);
  const first = rowAt(Math.max(0, byId("guide").getBoundingClientRect().bottom));
  return [within(first * view.columns), within((rowAt(innerHeight) + 1) * view.columns - 1)];
}

// A line over the overview says which part of the protein is in the window.
function markWindow() {
  const [first, last] = inWindow();
  const share = (last + 1 - first) / shown.length;
  byId("overview").style = `--from: ${first / shown.length}; --share: ${share}; --visibility: ${share < 1 ? "visible" : "hidden"}`;
}

// Of so many residues of one row, within the canvas.
function boxOf(index, count = 1) {
  const cell = geometry.cell * view.zoom;
  const left = geometry.left * view.zoom + (index % view.columns) * cell;
  const top = Math.floor(index / view.columns) * view.rowHeight + 14 * view.zoom;
  return { left, top, width: count * cell, height: view.rowHeight - 26 * view.zoom };
}

// The nearest residue, and whether the point is on it.
function residueAt({ clientX, clientY }) {
  const canvas = byId("canvas").getBoundingClientRect();
  const column = Math.floor(((clientX - canvas.left) / view.zoom - geometry.left) / geometry.cell);
  const first = Math.floor((clientY - canvas.top) / view.rowHeight) * view.columns;
  const index = within(first + Math.max(0, Math.min(column, view.columns - 1)));
  return { index, hit: column >= 0 && column < view.columns && index === first + column };
}

const within = (index) => Math.max(0, Math.min(index, shown.length - 1));

function showLegend() {
  const width = settings.swatchWidth;
  byId("legend").replaceChildren(...shown.sheet.entries.flatMap(([caption, meaning, keys]) => {
    const definition = element("dd", "");
    for (const [swatch, name] of keys) {
      const key = definition.appendChild(element("span", "key", name));
      key.insertAdjacentHTML("afterbegin", `<svg width="${width}" height="22" viewBox="0 -11 ${width} 22">${swatch}</svg>`);
    }
    definition.append(element("p", "", meaning));
    return [element("dt", "", caption), definition];
  }));
}
