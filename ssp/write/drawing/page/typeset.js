// Fills the slots of templates, as typeset.py does. Nothing is drawn here. A block is [elements, height].

const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const widthOf = (columns) => geometry.left + columns * geometry.cell + geometry.right;

function fill(template, slots) {
  return template.replace(/<:([^>]*)>/g, (_, slot) => {
    const [name, ...parameters] = slot.split(" ");
    return slots[name](...parameters.map(Number));
  });
}

function runsBetween(ribbon, start, end) {
  let [svg, at] = ["", 0];
  for (const [length, elements] of ribbon) {
    if (at >= end) break;
    if (elements && at + length > start) svg += `<g transform="translate(${(at - start) * geometry.cell})">${elements}</g>`;
    at += length;
  }
  return svg;
}

function row(protein, start, columns) {
  const end = Math.min(start + columns, protein.length);
  const elements = fill(protein.sheet.template, {
    width: () => (end - start) * geometry.cell,
    first: () => escaped(protein.numbers[start]),
    centres: () => Array.from({ length: end - start }, (_, column) => (column + 0.5) * geometry.cell).join(" "),
    letters: (column) => escaped(protein.letters[column].slice(start, end)),
    steps: (column, top) => protein.steps[column].slice(start, end).map((step) => `V${Math.min(step, top)}h1`).join(""),
    runs: (ribbon) => runsBetween(protein.ribbons[ribbon], start, end),
  });
  return [elements, protein.sheet.height];
}

function stretched([elements, height], width) {
  return [fill(elements, { width: () => width, along: (thousandths) => Math.floor((width * thousandths) / 1000) }), height];
}

const heightOf = (blocks) => blocks.reduce((sum, [, height]) => sum + height, 0);

function image(blocks, { columns = geometry.columns, title = "" } = {}) {
  let y = 0;
  const placed = blocks.map(([elements, height]) => `<g transform="translate(0 ${(y += height) - height})">${elements}</g>\n`);
  return fill(settings.frame, {
    title: () => escaped(title),
    width: () => widthOf(columns),
    height: () => y,
    elements: () => placed.join(""),
  });
}

function figure(protein) {
  const { columns, cell } = geometry;
  const rows = Array.from({ length: Math.ceil(protein.length / columns) }, (_, n) => row(protein, n * columns, columns));
  return [protein.heading, stretched(protein.overview, columns * cell), ...rows, protein.sheet.legend];
}
