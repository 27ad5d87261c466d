// Opens proteins, and keeps the address in step: #protein=ID, with &copy=2 for a repeated id and &residues=71-90.

let passing = false;

function addressOf({ id, copy }, range) {
  const residues = range && `${range[0] + 1}-${range[1] + 1}`;
  return `#${new URLSearchParams({ protein: id, ...(copy > 1 && { copy }), ...(range && { residues }) })}`;
}

// A sandboxed preview may have no history to write to.
function setAddress(address, replace) {
  try {
    history[replace ? "replaceState" : "pushState"](null, "", address);
  } catch (error) {
    if (error.name !== "SecurityError") throw error;
  }
}

function remember() {
  if (shown.batch !== chosen.batch || shown.place !== chosen.place) return; // another is about to show
  passing = false;
  setAddress(addressOf(chosen, selection), true);
}

// The proteins that go by while one types or presses arrows share one entry of the history.
function visit(protein, { inPassing = false } = {}) {
  if (protein === chosen) return choose(protein);
  setAddress(addressOf(protein), passing);
  passing = inPassing;
  return show(protein);
}

async function show(protein, range = null) {
  choose(protein);
  const unpacked = await unpack(protein);
  if (chosen !== protein) return;
  shown = unpacked;
  document.title = `${protein.id} ${protein.description} · ssp`;
  for (const part of ["id", "description"]) byId(part).textContent = shown[part];
  byId("summary").replaceChildren(...shown.summary.split(/(?<=· )/).map((fact) => element("span", "", fact)));
  showLegend();
  layOut();
  byId("main").scrollTop = 0;
  markWindow();
  select(null);
  describe(null);
  if (range) goTo(range.map(within));
}

function openAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const protein = proteins.find(({ id, copy }) => id === address.get("protein") && copy === Number(address.get("copy") ?? 1));
  const range = protein && address.get("residues")?.match(/^(\d+)-(\d+)$/)?.slice(1).map((count) => count - 1);
  passing = false;
  return show(protein ?? proteins[0], range).then(() => {
    if (!protein && address.has("protein")) say(`${address.get("protein")} is not in this report`);
  });
}

if (!byId("end")) {
  const held = `${number(proteins.length)} of its proteins can be read`;
  byId("incomplete").textContent = `This file is incomplete: only ${held}. Copy it again, or ask for it again.`;
}
if (proteins.length) {
  byId("plain").remove();
  byId("app").hidden = false;
  byId("browser").hidden = proteins.length === 1;
  byId("to-legend").onclick = () => byId("legend").scrollIntoView();
  filter("");
  addEventListener("popstate", openAddress);
  await openAddress();
  byId("main").onscroll = markWindow;
  let width = byId("canvas").clientWidth;
  new ResizeObserver(() => {
    if ([0, width].includes(byId("canvas").clientWidth)) return;
    width = byId("canvas").clientWidth;
    const [first] = inWindow();
    layOut();
    if (first) reveal(first, "start");
    markWindow();
    describe(null);
  }).observe(byId("main"));
}
