// Files from the user's computer, and back to it.

import { element } from "./elements.js";

const isGrammarFile = name => /\.(shrg|[ct]sv)$/i.test(name);

// Puts files into a draft, but asks before any of the user's own text is lost. Returns whether it did.
// The grammar that no other file includes becomes the main one, in place of the draft's.
export async function openFiles(draft, chosen) {
  const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }), files = [], looks = {};
  for (const file of chosen) {
    try {
      const text = decoder.decode(await file.arrayBuffer());
      if (text.includes("\0")) throw new TypeError("UTF-16");
      looks[file.name] = { mark: text.startsWith("\ufeff") ? "\ufeff" : "", end: text.match(/\r\n?|\n/)?.[0] ?? "\n" };
      files.push([file.name, text.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n")]);
    } catch {
      return alert(`${file.name} is not UTF-8 text: save it as UTF-8.`);
    }
  }
  const { work, example } = draft, suites = files.filter(([name]) => !isGrammarFile(name));
  if (suites.length > 1) return alert(`Open one file of sentences at a time, not ${suites.map(([name]) => name).join(" and ")}.`);
  const [suite, sentences] = suites[0] ?? [work.suite, work.sentences];
  const path = name => work.files.find(([own]) => own.endsWith(`/${name}`))?.[0] ?? name;
  const isNamed = name => [...files, ...work.files].some(([, text]) => text.includes(`"${path(name)}"`));
  const main = files.find(([name]) => /\.shrg$/i.test(name) && !isNamed(name));
  const next = new Map(main ? [main] : work.files), given = new Map(example.files);
  for (const [name, text] of files) if (isGrammarFile(name)) next.set(main ? name : path(name), text);
  const lost = work.files.filter(([name, text]) => text !== next.get(name) && text !== given.get(name)).map(([name]) => name);
  if (sentences !== work.sentences && draft.isEdited("sentences") && work.sentences.trim()) lost.push("the sentences");
  if (lost.length && !confirm(`This replaces your version of ${lost.join(" and ")}. Go on?`)) return false;
  Object.assign(work, { files: [...next], sentences, suite, looks: { ...work.looks, ...looks } });
  return true;
}

export function save(blob, download) {
  element("a", { href: URL.createObjectURL(blob), download }).click();
}

// Returns the work with the line ends and byte-order marks that its files came with.
export function asOpened({ files, sentences, suite, looks }) {
  const restored = (name, text) => Object.hasOwn(looks, name) ? looks[name].mark + text.replaceAll("\n", looks[name].end) : text;
  return { files: files.map(([name, text]) => [name, restored(name, text)]), sentences: restored(suite, sentences), suite };
}
