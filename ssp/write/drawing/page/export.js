// Taking a protein away: to the clipboard, a file or paper.

const TALLEST_CANVAS = 32767;

function download(suffix, blob) {
  const name = `${shown.id.replace(/[^\p{L}\p{N}_-]+/gu, "_").slice(0, 100)}.${suffix}`;
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

// navigator.clipboard is missing from a page that is served over plain HTTP.
function copy(residues) {
  document.oncopy = (event) => {
    event.clipboardData.setData("text/plain", residues);
    event.preventDefault();
  };
  say(document.execCommand("copy") ? `Copied ${number(residues.length)} residues` : "The browser refused to copy");
  document.oncopy = null;
}

const svgFile = (blocks) => new Blob([image(blocks, { title: shown.id })], { type: "image/svg+xml" });

async function savePng() {
  const blocks = figure(shown);
  const [width, height] = [widthOf(geometry.columns), heightOf(blocks)];
  const zoom = Math.min(settings.png.zoom, Math.sqrt(settings.png.pixels / (width * height)), TALLEST_CANVAS / height);
  const refuse = () => say("Too long for a PNG. Take the SVG, or print to PDF.");
  if (zoom < 1) return refuse();
  const picture = Object.assign(new Image(), { src: URL.createObjectURL(svgFile(blocks)) });
  await picture.decode();
  const canvas = Object.assign(document.createElement("canvas"), { width: width * zoom, height: height * zoom });
  canvas.getContext("2d").drawImage(picture, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(picture.src);
  canvas.toBlob((blob) => (blob ? download("png", blob) : refuse()));
}

// An apostrophe keeps a spreadsheet from running a name or a label as a formula.
function csvCell(text) {
  const marked = /^[' ]*[-=+@\t\r]/.test(text) && !/^-[\d.]+$/.test(text) ? `'${text}` : text;
  return /[",\r\n]/.test(marked) ? `"${marked.replaceAll('"', '""')}"` : marked;
}

function saveTable() {
  const heading = ["position", ...cellsOf(shown, 0).map(({ caption }) => caption)];
  const rows = shown.numbers.map((position, index) => [position, ...cellsOf(shown, index).map(({ value }) => value)]);
  download("csv", new Blob([heading, ...rows].map((cells) => `${cells.map(csvCell).join(",")}\n`), { type: "text/csv" }));
}

byId("copy").onclick = () => copy(shown.sequence);
byId("copy-selection").onclick = () => copy(byId("selected").textContent);
byId("svg").onclick = () => download("svg", svgFile(figure(shown)));
byId("png").onclick = savePng;
byId("table").onclick = saveTable;

// Paper gets the figure, in blocks that a page may break between.
addEventListener("beforeprint", () => {
  if (!shown) return;
  byId("paper").innerHTML = figure(shown).map((block) => image([block])).join("");
  const note = `This is one of ${number(proteins.length)} proteins in the report. The others are not printed.`;
  if (proteins.length > 1) byId("paper").prepend(element("p", "", note));
});
addEventListener("afterprint", () => byId("paper").replaceChildren());
