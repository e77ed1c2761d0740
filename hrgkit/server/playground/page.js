// The playground: keeps the drafts, asks the server about the open one, and shows its answers.

import { own, showCorrections } from "./corrections.js";
import { Draft, PARTS, recall, remember } from "./drafts.js";
import { Editor } from "./editor.js";
import { $, button, element } from "./elements.js";
import { asOpened, openFiles, save } from "./files.js";
import { Results, post } from "./results.js";

const PAUSE = 25;  // Milliseconds between an edit and its request.
const PATIENCE = 1500;  // A request that has taken longer gives way to a newer one.
const FAILURES = { lost: "no parse", gained: "parses, but is starred", changed: "another graph", stopped: "stopped" };

// `place` is where this tab looks: the file's `tab`, the `line`, the reading's `rank`, and the `semantics`.
let examples, draft, place, results, problems = [], shown, isDiskIgnored = false;
let timer, running = null, version = 0;
const allResults = new Map();

const grammar = new Editor($("editor"), "Grammar", text => edit(() => { draft.work.files[place.tab][1] = text; }));
const sentences = new Editor(
  $("sentences"), "Sentences", text => edit(() => { draft.work.sentences = text; }, 0), line => look({ line, rank: 0 }),
);

// Drafts

// Changes the work, and shows the reading of `rank`: 0 is the sentence's accepted one, or else its first.
function edit(change, rank = place.rank) {
  change();
  draft.save();
  showNotices();
  look({ rank });
}

function look(change) {
  remember(`place ${draft.example.id}`, Object.assign(place, change), "sessionStorage");
  version += 1;
  clearTimeout(timer);
  timer = setTimeout(run, PAUSE);
}

function openDraft() {
  const { files, graph } = draft.work, before = { ...place };
  $("grammar").hidden = !files.length;
  $("graph").value = graph;
  sentences.open(draft.example.id, draft.work.sentences, "suite");
  sentences.goTo(place.line, 1, false);
  Object.assign(place, before);
  if (files.length) openTab(Math.min(place.tab, files.length - 1));
  showNotices();
  look({});
}

function openExample(id) {
  const example = examples.find(each => each.id === id) ?? examples[0];
  $("examples").value = example.id;
  remember("example", { id: example.id, first: examples[0].id });
  draft = Draft.of(example);
  place = recall(`place ${example.id}`, "sessionStorage") ?? { tab: 0, line: 1, rank: 0, semantics: "" };
  allResults.set(example.id, results = allResults.get(example.id) ?? new Results());
  running?.abort();
  problems = [];
  openDraft();
  show(results.reply ?? { problems: [], samples: [] }, 0);
}

function openTab(tab) {
  const { files } = draft.work, [name, text] = files[place.tab = tab];
  grammar.open(`${draft.example.id} ${name}`, text, /\.[ct]sv$/i.test(name) ? "table" : "grammar");
  const tabs = files.map(([name], at) => button(name, () => openTab(at)));
  tabs[tab].setAttribute("aria-current", "true");
  tabs.push(button("+", addFile, "Add a file, for %include or %from"));
  if (tab) tabs.push(button("Remove", removeFile));
  $("tabs").replaceChildren(...tabs);
  markProblems();
}

function addFile() {
  const name = prompt("The new file's name, such as words.shrg or words.csv")?.trim(), { files } = draft.work;
  if (!name) return;
  if (!files.some(([other]) => other === name)) edit(() => files.push([name, ""]));
  openTab(files.findIndex(([other]) => other === name));
}

function removeFile() {
  const { files } = draft.work;
  if (confirm(`Remove ${files[place.tab][0]}?`)) edit(() => { files.splice(place.tab, 1); openTab(0); });
}

// The grammar on disk, other tabs, and full storage

async function fetchExamples() {
  const response = await fetch("playground/examples"), menu = await response.json();
  if (!response.ok) throw new Error(menu.error);
  return menu;
}

async function lookAtDisk() {
  const menu = await fetchExamples();
  if (JSON.stringify(menu) === JSON.stringify(examples)) return;
  [examples, isDiskIgnored] = [menu, false];
  openExample(draft.example.id);
}

async function takeFromDisk() {
  const parts = PARTS.filter(draft.isOutdated), { example } = draft;
  if (parts.length && !confirm(`Discard your changes to the ${parts.join(" and ")}?`)) return;
  edit(() => { for (const part of parts) draft.work[part] = structuredClone(example[part]); });
  openDraft();
  if (!example.outdated) return;
  say("Loading…");
  await post("reload", {}).then(() => allResults.delete(example.id), error => alert(`The server keeps the old one: ${error.message}`));
  await lookAtDisk();
}

function showNotices() {
  const notices = [], { example } = draft, notice = (...parts) => notices.push(element("p", {}, ...parts));
  for (const each of Draft.unsaved()) {
    const settle = action => () => { action(); openExample(each.example.id); };
    if (each.trouble === "full") notice(`This browser cannot keep your work on “${each.example.title}”: download it before you leave.`);
    else notice(`Another tab has changed “${each.example.title}” too, so this tab's changes are not kept.`,
      button("Keep this tab's", settle(() => each.save(true))), button("Take the other's", settle(() => each.load())));
  }
  const isEdited = PARTS.some(draft.isOutdated);
  if (isEdited || (example.outdated && !isDiskIgnored)) {
    const effect = isEdited ? "You see your own edits of an earlier version." : example.files.length
      ? "You see the new version, but the web API has the old one." : "The server still has the old version.";
    notice(`${example.name} has changed on disk. ${effect}`, button("Take the new version", takeFromDisk),
      button("Leave it", () => edit(() => { draft.keepEdits(); isDiskIgnored = true; })));
  }
  $("notices").replaceChildren(...notices);
}

// Requests

// One request at a time. What was typed meanwhile is sent when it ends, or at once if it is only catching up.
async function run() {
  if (running) return void (timer = setTimeout(() => running?.abort(), running.hasReply ? 0 : PATIENCE));
  const asked = version, began = performance.now(), { files, sentences, graph, choices } = draft.work;
  const slow = setTimeout(() => { say("Working…"); document.body.classList.add("waiting"); }, 400);
  const fields = structuredClone({ files, sentences, graph, choices, ...place, served: !!draft.example.served });
  running = new AbortController();
  try {
    for await (const [reply, pending] of results.update(fields, running.signal)) {
      clearTimeout(slow);
      if (asked !== version) break;
      show(reply, pending);
      if (reply.broken) say(results.reply && files.length ? "The results below are from before this error." : "");
      else if (!running.hasReply) say(`${Math.round(performance.now() - began)} ms`);
      running.hasReply = true;
    }
  } finally { running = null; }
  clearTimeout(timer);
  if (asked !== version) return run();
  document.body.dataset.shown = version;
}

const say = text => { $("status").textContent = text; };

async function download() {
  const work = asOpened(draft.work);
  try {
    save(await (await post("download", work)).blob(), `${work.files[0]?.[0].replace(/\.shrg$/, "") ?? "sentences"}.zip`);
  } catch {  // Without the server, the files come one by one.
    for (const [name, text] of [...work.files, [work.suite || "sentences.suite", work.sentences]]) save(new Blob([text]), name);
  }
}

async function downloadTreebank() {
  const { sentences, accepted } = draft.work;
  await post("treebank", { sentences, accepted }).then(response => response.blob())
    .then(blob => save(blob, "treebank.zip"), error => alert(`No treebank: ${error.message}`));
}

// Answers

function goTo(file, line, column) {
  const tab = draft.work.files.findIndex(([name]) => name === file);
  if (tab >= 0) { openTab(tab); grammar.goTo(line, column ?? 1); }
}

function markProblems() {
  grammar.markProblems(problems.filter(({ file, line }) => line && file === draft.work.files[place.tab]?.[0]));
}

function showProblems(reply) {
  problems = [...reply.problems, ...reply.blame ? [{ ...reply.blame, severity: "info" }] : []];
  markProblems();
  $("problems").replaceChildren(...reply.problems.map(({ file, line, column, severity, message }) => {
    const link = { className: "place", textContent: `${file}:${line}`, onclick: () => goTo(file, line, column) };
    return element("li", { className: severity }, line ? element("button", link) : "", message);
  }));
}

function showLines(pending, most) {
  const lines = results.on(draft.work.sentences), isAccepted = ({ sentence }) => own(draft.work.accepted, sentence);
  sentences.annotate(lines.map(verdict => {
    const { line, outcome, readings, message } = verdict, failure = FAILURES[outcome];
    const brief = message.split(/ in \S+ ?.*->|; the parse got/)[0].slice(0, 120);
    if (failure) return { line, className: "verdict fails", text: `✗ ${outcome === "gained" ? failure : brief || failure}` };
    if (isAccepted(verdict)) return { line, className: "verdict accepted", text: "✓ accepted" };
    return { line, className: "verdict", text: `✓ ${readings}${brief && `: ${brief}`}` };
  }));
  const held = lines.filter(({ outcome }) => outcome === "holds").length;
  const rest = pending ? `, ${pending} to go` : most ? `; use hrg test for more than ${most}` : "";
  Object.assign($("tally"), { textContent: lines.length ? `${held} of ${lines.length} hold${rest}` : "", className: held < lines.length ? "problem" : "" });
  const accepted = new Set(lines.filter(isAccepted).map(({ sentence }) => sentence)).size;
  Object.assign($("treebank"), { hidden: !accepted, textContent: `Download treebank (${accepted})` });
}

function showReading(reply) {
  showProblems(reply);
  $("view").innerHTML = reply.view ?? "";  // The server's templates escape all text.
  for (const sentence of $("view").children) linkSentence(sentence, rank => look({ rank }));
  for (const link of $("view").querySelectorAll(".place")) link.onclick = () => goTo(link.dataset.file, +link.dataset.line);
  if (reply.failure) $("view").append(element("p", { className: "problem" }, reply.failure));
  showCorrections(reply, draft.work, (change, rank = 0) => edit(change, rank));
  const { graph } = draft.work;
  if (!graph && (document.activeElement !== $("graph") || $("graph").value)) $("graph").value = reply.graph ?? "";
  $("whose").textContent = graph ? "Your graph" : "Graph";
  $("follow").hidden = !graph || !reply.graph;
  Object.assign($("semantics"), { hidden: !reply.semantics, value: reply.semantics });
  $("samples").replaceChildren(...reply.samples.map(text => element("li", {}, text)));
  $("sampling").hidden = !reply.samples.length;
}

// A reply is shown again as its generated text and its verdicts come in. A grammar's error leaves the last results.
function show(reply, pending) {
  const hasFiles = !!draft.work.files.length;
  document.body.classList.remove("waiting");
  document.body.classList.toggle("stale", !!reply.broken && hasFiles);
  if (reply.broken && hasFiles) return showProblems(reply);
  if (reply.broken) reply = { problems: [], samples: [], failure: reply.problems[0].message };
  if (reply !== shown) showReading(shown = reply);
  showLines(pending, reply.most);
  $("generated").replaceChildren(...(reply.generated ?? []).map(text => element("li", {}, text)));
  $("ungenerated").textContent = reply.ungenerated ?? "";
}

$("examples").onchange = () => openExample($("examples").value);
$("reset").onclick = () => {
  if (draft.text() && !confirm("Discard your changes to this example?")) return;
  edit(() => draft.reset(), 0);
  openDraft();
};
$("open").onclick = () => $("chosen").click();
$("chosen").onchange = async () => {
  const chosen = [...$("chosen").files];
  if (await openFiles(draft, chosen)) {
    const tab = draft.work.files.findIndex(([name]) => chosen.some(file => name.endsWith(file.name)));
    edit(() => { place.tab = tab < 0 ? place.tab : tab; }, 0);
    openDraft();
  }
  $("chosen").value = "";
};
$("download").onclick = download;
$("treebank").onclick = downloadTreebank;
$("semantics").onchange = () => look({ semantics: $("semantics").value });
$("graph").oninput = () => edit(() => { draft.work.graph = $("graph").value; });
$("follow").onclick = () => confirm("Discard the graph that you typed?") && edit(() => { draft.work.graph = ""; });

$("notices").replaceChildren();
$("notices").className = "live";
examples = await fetchExamples().catch(error => { say(error.message); throw error; });
$("examples").append(...examples.map(({ id, title }) => element("option", { value: id }, title)));
const last = recall("example");
openExample(last?.first === examples[0].id ? last.id : examples[0].id);
addEventListener("storage", ({ key, newValue }) => {
  if (key !== draft.key || newValue === draft.seen || draft.trouble) return;
  draft.load();
  openDraft();
});
addEventListener("focus", () => examples[0].served && lookAtDisk().catch(() => {}));
