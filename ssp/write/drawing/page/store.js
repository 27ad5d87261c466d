// What the file holds. Users' text reaches the page through textContent, or in SVG that was escaped when it was drawn.

const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en");
const settings = JSON.parse(byId("settings").textContent);
const { geometry } = settings;

function element(tag, className, text = "", style = {}) {
  const made = Object.assign(document.createElement(tag), { className, textContent: text });
  Object.assign(made.style, style);
  return made;
}

// Every protein of every whole batch. A batch is a line of index and a line of packed bytes.
function readIndex() {
  const seen = new Map();
  return Array.from(document.querySelectorAll("script.batch")).flatMap((batch) => {
    const text = batch.textContent;
    const indexEnd = text.indexOf("\n");
    if (indexEnd < 0 || text.indexOf("\n", indexEnd + 1) < 0) return [];
    let offset = 0;
    return JSON.parse(text.slice(0, indexEnd)).map(([id, description, length, counts], place) => {
      seen.set(id, (seen.get(id) ?? 0) + 1);
      offset += length;
      const key = `${id} ${description}`.toLowerCase();
      return { id, description, length, counts, key, copy: seen.get(id), batch, place, offset: offset - length };
    });
  });
}

async function unpack(protein) {
  const packed = Uint8Array.from(atob(protein.batch.textContent.split("\n")[1]), (byte) => byte.charCodeAt(0));
  const stream = new Response(packed).body.pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const textEnd = bytes.indexOf(0);
  const details = JSON.parse(new TextDecoder().decode(bytes.subarray(0, textEnd)))[protein.place];
  const planeSize = (bytes.length - textEnd - 1) / (2 * settings.numbers.length);
  const byte = (plane, index) => bytes[textEnd + 1 + plane * planeSize + protein.offset + index];
  const each = (value) => Array.from({ length: protein.length }, (_, index) => value(index));
  const { numbering } = details;
  return {
    ...protein,
    ...details,
    sequence: details.letters[0],
    sheet: JSON.parse(document.querySelectorAll("script.sheet")[details.sheet].textContent),
    numbers: Array.isArray(numbering) ? numbering : each((index) => String(numbering + index)),
    steps: settings.numbers.map((_, column) => each((index) => byte(2 * column, index) + 256 * byte(2 * column + 1, index))),
  };
}

// All that is known of a residue. A letter has a name, and a number has its share of the chart's height.
function cellsOf(protein, index) {
  const letters = settings.letters.flatMap(({ caption, names }, column) => {
    const value = protein.letters[column][index];
    return value ? [{ caption, value, name: names[value] ?? "" }] : [];
  });
  const numbers = settings.numbers.map(({ caption, colour, places, limits: [low, high] }, column) => {
    const steps = protein.steps[column][index];
    const value = ((low + steps) / 10 ** places).toFixed(Math.max(places, 0));
    return { caption, value, colour, share: low < 0 ? 0 : Math.min(steps / (high - low), 1) };
  });
  return [...letters, ...numbers];
}
