// The list of proteins. It is one stop for Tab, and the arrow keys move within it.

const LISTED_AT_ONCE = 100;

const proteins = readIndex();
let matches = proteins;
let chosen = null;
let optionsMade = 0;

function makeOption(protein) {
  const composition = element("span", "composition");
  composition.append(...settings.composition.map((background, state) =>
    element("span", "", "", { flex: protein.counts[state], background })));
  const option = element("div", "");
  option.append(
    element("span", "name", protein.id),
    element("span", "length", number(protein.length)),
    element("span", "description", protein.description),
    composition,
  );
  const title = `${protein.id} ${protein.description}`;
  return Object.assign(option, { id: `option${optionsMade++}`, role: "option", title, onclick: () => visit(protein) });
}

// The list holds a stretch of the matches, which grows at whichever end it is scrolled to.
let listedFrom = 0;
const options = (start, end) => matches.slice(start, end).map((protein) => (protein.option ??= makeOption(protein)));

function listAround(place) {
  listedFrom = Math.max(0, place - LISTED_AT_ONCE);
  byId("list").replaceChildren(...options(listedFrom, place + LISTED_AT_ONCE));
}

byId("list").onscroll = ({ target: list }) => {
  const end = listedFrom + list.childElementCount;
  if (list.scrollTop + 2 * list.clientHeight > list.scrollHeight) list.append(...options(end, end + LISTED_AT_ONCE));
  if (listedFrom && list.scrollTop < list.clientHeight) {
    const below = list.scrollHeight - list.scrollTop;
    const start = Math.max(0, listedFrom - LISTED_AT_ONCE);
    list.prepend(...options(start, listedFrom));
    listedFrom = start;
    list.scrollTop = list.scrollHeight - below;
  }
};

function choose(protein) {
  chosen?.option.removeAttribute("aria-selected");
  chosen = protein;
  if (!matches.includes(protein)) filter((byId("search").value = ""));
  if (!protein.option?.isConnected) listAround(matches.indexOf(protein));
  protein.option.setAttribute("aria-selected", "true");
  byId("list").setAttribute("aria-activedescendant", protein.option.id);
  protein.option.scrollIntoView({ block: "nearest" });
}

// Every word must occur. The very id comes first, and then names that begin with what was typed.
function filter(query) {
  const wanted = query.trim().toLowerCase();
  const words = wanted.split(/\s+/);
  const rank = ({ id, description }) => 2 * (id.toLowerCase() === wanted) + description.toLowerCase().startsWith(wanted);
  matches = proteins.filter(({ key }) => words.every((word) => key.includes(word)));
  if (wanted) matches.sort((a, b) => rank(b) - rank(a));
  const total = `${number(proteins.length)} proteins`;
  byId("count").textContent = wanted ? `${number(matches.length)} of ${total}` : total;
  listAround(0);
}

byId("search").oninput = ({ target: { value } }) => {
  filter(value);
  if (matches.length) visit(value.trim() ? matches[0] : chosen, { inPassing: true });
};

byId("browser").onkeydown = (event) => {
  const jumps = event.target === byId("list") ? { Home: -Infinity, End: Infinity } : {};
  const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, ...jumps }[event.key];
  if (!matches.length || !(step || event.key === "Enter")) return;
  event.preventDefault();
  if (step) return visit(matches[Math.max(0, Math.min(matches.indexOf(chosen) + step, matches.length - 1))], { inPassing: true });
  passing = false;
  byId("canvas").focus({ preventScroll: true });
};
