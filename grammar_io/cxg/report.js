"use strict";
// The explorer of a grammar's report. The address holds all its state, so that links and the back button work.

const PAGE = 150;
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const constructions = data.constructions;
const domains = new Map(data.domains);
const TAGS = new Set(constructions.flatMap((each) => each.tags));
const USED = new Set(constructions.flatMap((each) => each.domains));
const form = byId("choices");
const DEFAULTS = Object.fromEntries(new FormData(form));

constructions.forEach((each, rank) => {
  each.rank = rank;
  each.text = `[${each.slots.join(" — ")}]${each.tag ? ` → ${each.tag}` : ""}`;
  each.children = [];
});
for (const each of constructions) for (const parent of each.parents) constructions[parent].children.push(each.rank);

const FILTERS = {
  all: () => true,
  words: (each) => each.words.length,
  fixed: (each) => each.words.length === each.slots.length,
  domains: (each) => each.domains.length,
  tags: (each) => !each.words.length && !each.domains.length,
  choices: (each) => each.slots.some((slot) => /\?$|^[A-Z]+\|/.test(slot)),
};
const collator = new Intl.Collator(undefined, { ignorePunctuation: true });
const ORDERS = {
  uses: (a, b) => b.uses - a.uses,
  rank: (a, b) => a.rank - b.rank,
  text: (a, b) => collator.compare(a.text, b.text),
  slots: (a, b) => b.slots.length - a.slots.length || b.uses - a.uses,
  children: (a, b) => b.children.length - a.children.length || b.uses - a.uses,
};

let state = { ...DEFAULTS };
let found = [];
let shown = 0;

function element(name, properties, ...children) {
  const node = Object.assign(document.createElement(name), properties);
  node.append(...children);
  return node;
}

function address(changes) {
  const changed = Object.entries({ ...state, ...changes }).filter(([name, value]) => value !== DEFAULTS[name]);
  return `#?${new URLSearchParams(changed)}`;
}

const link = (each) => element("a", { href: address({ chosen: each.rank }) }, each.text);
const number = (value) => value.toLocaleString("en");

// A term, in any letter case, is a slot as it is written, a tag, or any form of a word that a slot or its domain names.
// A tag in capitals is only the tag: PART is not the word "part".
function matcher(term) {
  const word = term.toLowerCase().normalize("NFC").replaceAll("’", "'");
  const tag = term.toUpperCase();
  if (term === tag && TAGS.has(tag)) return (each) => each.tags.includes(tag);
  const forms = new Set([word, ...data.families.filter((family) => family.includes(word)).flat()]);
  const holders = new Set(data.domains.filter(([, words]) => words.includes(word)).map(([name]) => name));
  return (each) =>
    each.slots.some((slot) => [slot, ...slot.replace(/\?$/, "").split("|")].some((own) => own.toLowerCase() === word)) ||
    each.tags.includes(tag) ||
    each.words.some((own) => own.split(" ").some((part) => forms.has(part))) ||
    each.domains.some((name) => holders.has(name));
}

function list() {
  const terms = state.find.split(/[\s[\]—]+/).filter(Boolean).map(matcher);
  const wanted = (each) => each.level === state.level && FILTERS[state.show](each) && terms.every((has) => has(each));
  found = constructions.filter(wanted).sort(ORDERS[state.sort]);
  const total = constructions.filter((each) => each.level === state.level).length;
  byId("count").value = `${number(found.length)} of ${number(total)}`;
  byId("rows").replaceChildren();
  byId("list").scrollTop = shown = 0;
  showMore();
}

function showMore() {
  for (const each of found.slice(shown, (shown += PAGE))) {
    const cells = [
      element("td", {}, link(each)),
      element("td", { className: "n" }, number(each.uses)),
      element("td", {}, each.lines[0]?.[1] ?? ""),
    ];
    byId("rows").append(element("tr", { id: `c${each.rank}` }, ...cells));
  }
  byId("more").hidden = shown >= found.length;
}

function section(title, ...content) {
  return content.length ? [element("h3", {}, title), ...content] : [];
}

function relatives(ranks) {
  const items = ranks
    .map((rank) => constructions[rank])
    .sort(ORDERS.uses)
    .map((each) => element("li", {}, link(each), element("span", { className: "quiet" }, ` ${number(each.uses)}`)));
  return items.length ? [element("ul", {}, ...items)] : [];
}

function domain(name) {
  const words = domains.get(name);
  const summary = element("summary", {}, `(${name}), ${number(words.length)} words: ${words.slice(0, 8).join(" ")}`);
  const href = `#?${new URLSearchParams({ find: `(${name})` })}`;
  const users = USED.has(name) ? element("a", { href }, "Constructions that use it") : "No construction uses it.";
  return element("details", {}, summary, element("p", {}, words.join(" ")), element("p", {}, users));
}

function describe(each) {
  const fillers = each.slots.flatMap((slot, n) => {
    const shares = each.fillers[n].map(([word, share]) => `${word || "(nothing)"}\u00a0${share || "<1"}%`);
    return slot[0] === '"' ? [] : [element("tr", {}, element("th", {}, slot), element("td", {}, shares.join(", ")))];
  });
  const lines = each.lines.map(([left, words, right]) =>
    element("li", {}, `${left} `, element("mark", {}, words), ` ${right}`),
  );
  return [
    element("h2", {}, each.text),
    element("p", {}, `${number(each.uses)} uses, or ${number(each.rate)} in a million words.`),
    ...section("Fillers", ...(fillers.length ? [element("table", {}, ...fillers)] : [])),
    ...section("Concordance", ...(lines.length ? [element("ul", {}, ...lines)] : [])),
    ...section("Domains", ...[...new Set(each.domains)].map(domain)),
    ...section("Parents", ...relatives(each.parents)),
    ...section("Children", ...relatives(each.children)),
  ];
}

function render(isFirst) {
  const given = location.hash.startsWith("#?") ? Object.fromEntries(new URLSearchParams(location.hash.slice(2))) : null;
  if (!given && location.hash && !isFirst) return; // A link to a heading.
  const before = state;
  state = { ...DEFAULTS, ...given };
  for (const name in DEFAULTS) {
    const control = form.elements[name];
    if (control.value !== state[name]) control.value = state[name];
    if (control.selectedIndex < 0) control.value = state[name] = DEFAULTS[name];
  }
  if (isFirst || Object.keys(DEFAULTS).some((name) => before[name] !== state[name])) list();
  const chosen = constructions[Number(state.chosen)] ?? found[0];
  const nothing = element("p", {}, "No construction has all of this. Try fewer words, or show all.");
  byId("detail").replaceChildren(...(chosen ? describe(chosen) : [nothing]));
  byId("detail").scrollTop = 0;
  document.querySelector("#rows .chosen")?.classList.remove("chosen");
  byId(`c${chosen?.rank}`)?.classList.add("chosen");
}

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", () => {
  history.replaceState(null, "", address({ ...Object.fromEntries(new FormData(form)), chosen: undefined }));
  render(false);
});
addEventListener("hashchange", () => {
  render(false);
  if (location.hash.startsWith("#?")) (state.chosen ? byId("detail") : form).scrollIntoView({ block: "nearest" });
});
addEventListener("pageshow", () => render(true));
byId("more").addEventListener("click", showMore);
byId("domain-count").textContent = `${domains.size} groups of words that are used alike`;
byId("domain-list").append(...[...domains.keys()].map(domain));
render(true);
