// Pointing at residues, selecting them, and going to them.

let cursor = null;
let selection = null; // [the residue where it began, the one where it ends]
let pointer = null; // the last event of a pointer that is over the canvas
let dragging = false;

const ends = () => [Math.min(...selection), Math.max(...selection)];
const nameOf = (index) => shown.sequence[index] + (shown.numbers[index] || " (unresolved)");
const say = (message) => (byId("status").textContent = message);

function mark() {
  const box = (className, index, count) => {
    const sizes = Object.entries(boxOf(index, count)).map(([name, size]) => [name, `${size}px`]);
    return byId("marks").appendChild(element("div", className, "", Object.fromEntries(sizes)));
  };
  byId("marks").replaceChildren();
  for (let [index, last] = selection ? ends() : [0, -1], count; index <= last; index += count) {
    count = Math.min(last + 1 - index, view.columns - (index % view.columns));
    box("", index, count);
  }
  return cursor === null ? null : box("cursor", cursor, 1);
}

// The browser's own selection is put on a hidden copy of the residues, so that copying can give nothing else.
function select(range) {
  selection = range;
  byId("copy-selection").hidden = !range;
  const [first, last] = range ? ends() : [0, -1];
  byId("selected").textContent = shown.sequence.slice(first, last + 1);
  say(!range ? "" : first === last ? nameOf(first) : `${nameOf(first)}–${nameOf(last)} · ${number(last - first + 1)} residues`);
  if (range && document.activeElement === byId("canvas")) getSelection().selectAllChildren(byId("selected"));
  mark();
}

function describe(index) {
  cursor = index;
  const box = mark()?.getBoundingClientRect();
  const tooltip = byId("tooltip");
  tooltip.hidden = !box || dragging || box.bottom < 0 || box.top > innerHeight;
  if (tooltip.hidden) return;
  const lines = cellsOf(shown, index).slice(1).flatMap(({ caption, value, name, share, colour }) => [
    element("span", "", caption),
    colour ? element("span", "bar", "", { width: `${100 * share}%`, background: colour }) : element("span", "", name),
    element("span", "value", value),
  ]);
  tooltip.replaceChildren(element("span", "title", nameOf(index)), ...lines);
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const x = box.right + 16 + width > innerWidth ? box.left - 16 - width : box.right + 16;
  const y = Math.min(box.top + 50 * view.zoom, innerHeight - height - 4);
  tooltip.style.transform = `translate(${Math.max(0, x)}px, ${Math.max(0, y)}px)`;
}

function reveal(index, block) {
  cursor = index;
  const box = mark();
  box.style.scrollMarginTop = `${byId("guide").offsetHeight + 20}px`;
  box.scrollIntoView({ block });
}

function follow() {
  const { index, hit } = residueAt(pointer);
  if (dragging && (index !== selection[0] || index !== selection[1])) select([selection[0], index]);
  describe(hit || dragging ? index : null);
}

byId("canvas").onpointerdown = (event) => {
  pointer = event;
  if (event.pointerType === "mouse" && event.button === 0) {
    const { index } = residueAt(event);
    byId("canvas").focus({ preventScroll: true });
    byId("canvas").setPointerCapture(event.pointerId);
    dragging = true;
    select([event.shiftKey && selection ? selection[0] : index, index]);
  }
  follow();
};
byId("canvas").onmousedown = (event) => event.preventDefault(); // it would start a selection of the browser's own
byId("canvas").onpointermove = (event) => {
  pointer = event;
  follow();
};
byId("canvas").onlostpointercapture = () => {
  if (dragging) remember();
  dragging = false;
  if (pointer) follow();
};
byId("canvas").onpointerleave = ({ pointerType }) => {
  pointer = null;
  if (pointerType === "mouse") describe(null); // a finger's tooltip stays when the finger lifts
};
byId("canvas").onblur = () => describe(null);
byId("canvas").onfocus = () => {
  select(selection);
  if (!pointer) describe(selection?.[1] ?? 0);
};
document.addEventListener("scroll", () => {
  if (pointer) follow();
  else if (!byId("tooltip").hidden) describe(cursor);
}, true);

byId("canvas").onkeydown = (event) => {
  const withCommand = event.ctrlKey || event.metaKey;
  const { columns } = view;
  const moves = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns, Home: -Infinity, End: Infinity };
  if (withCommand && event.key === "a") {
    select([0, shown.length - 1]);
  } else if (event.key === "Escape") {
    select(null);
    describe(null);
  } else if (event.key in moves && !withCommand && !event.altKey) {
    const from = selection?.[1] ?? cursor ?? 0;
    const index = within(from + moves[event.key]);
    pointer = null;
    select([event.shiftKey ? (selection?.[0] ?? from) : index, index]);
    reveal(index, "nearest");
    describe(index);
  } else {
    return;
  }
  event.preventDefault();
};
byId("canvas").onkeyup = () => remember();

// Every stretch that is "71", "R175", "60A-90" or a motif such as "N[^P][ST]", in which x is any residue.
function stretches(query) {
  const wanted = query.replace(/\s/g, "").toUpperCase();
  const range = wanted.match(/^([A-Z]?)(-?\d+[A-Z]?)(?:(?:[-–:]|\.\.)([A-Z]?)(-?\d+[A-Z]?))?$/);
  if (range) {
    const indexOf = (letter, position) =>
      shown.numbers.findIndex((each, index) => each.toUpperCase() === position && (!letter || letter === shown.sequence[index]));
    const first = indexOf(range[1], range[2]);
    const last = range[4] ? indexOf(range[3], range[4]) : first;
    return first < 0 || last < 0 ? [] : [[first, last]];
  }
  const places = wanted.match(/[A-Z.]|\[\^?[A-Z]+\]/g);
  if (places?.join("") !== wanted) return [];
  const motif = new RegExp(`(?=${places.map((place) => (place === "X" ? "." : place)).join("")})`, "g");
  return Array.from(shown.sequence.matchAll(motif), ({ index }) => [index, index + places.length - 1]);
}

function goTo(range) {
  pointer = null;
  describe(null);
  select(range);
  reveal(range[0], "center");
  remember();
}

// Asking again goes to the next match.
byId("tools").onsubmit = (event) => {
  event.preventDefault();
  const found = stretches(byId("find").value);
  if (!found.length) return say("Not in this protein");
  const next = (found.findIndex((range) => String(range) === String(selection)) + 1) % found.length;
  goTo(found[next]);
  if (found.length > 1) byId("status").append(` · match ${next + 1} of ${number(found.length)}`);
};

byId("overview").onclick = ({ clientX }) => {
  const x = (clientX - byId("overview").getBoundingClientRect().left) / view.zoom - geometry.left;
  const index = within(Math.floor((x / (view.columns * geometry.cell)) * shown.length));
  goTo([index, index]);
};
