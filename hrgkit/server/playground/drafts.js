// The user's work on each example, kept in the browser's storage and shared by its tabs.

export const PARTS = ["files", "sentences"];
const EXTRAS = () => ({ graph: "", choices: {}, accepted: {}, base: {}, looks: {}, suite: "" });
const open = new Map();

// Reads the browser's storage, which may be switched off.
function read(key) {
  try { return localStorage.getItem(key); } catch { return null; }
}

export function recall(name, storage = "localStorage") {
  try { return JSON.parse(window[storage].getItem(`hrg ${name}`)); } catch { return null; }
}

export function remember(name, value, storage = "localStorage") {
  try { window[storage].setItem(`hrg ${name}`, JSON.stringify(value)); } catch { /* Only a convenience is lost. */ }
}

function hash(value) {
  let sum = 0;
  for (const letter of JSON.stringify(value)) sum = Math.imul(sum, 31) + letter.codePointAt(0) | 0;
  return sum;
}

// `files` and `sentences` are stored only once they are edited, so until then they follow the server's.
// `base` has the hash of what each was edited from. `trouble` is "full" or "conflict" while the work is not stored.
export class Draft {
  static of(example) {
    const draft = open.get(example.id) ?? new Draft(example);
    open.set(example.id, draft);
    if (draft.trouble) draft.example = example;
    else draft.load(example);
    return draft;
  }

  static unsaved = () => [...open.values()].filter(draft => draft.trouble);

  constructor(example) { this.key = `hrg draft ${example.id}`; }

  load(example = this.example) {
    Object.assign(this, { example, seen: read(this.key), trouble: null });
    this.reset(recall(`draft ${example.id}`));
  }

  reset(stored) {
    this.work = EXTRAS();
    for (const part of PARTS) this.work[part] = structuredClone(this.example[part]);
    for (const name in this.work) this.work[name] = stored?.[name] ?? this.work[name];
  }

  isEdited = part => JSON.stringify(this.work[part]) !== JSON.stringify(this.example[part]);
  isOutdated = part => this.isEdited(part) && part in this.work.base && this.work.base[part] !== hash(this.example[part]);
  keepEdits() { for (const part of PARTS) this.work.base[part] = hash(this.example[part]); }

  // Returns what is to be stored, or null if the user has done nothing.
  text() {
    const stored = { ...this.work, base: {} };
    for (const part of PARTS) {
      if (this.isEdited(part)) stored.base[part] = this.work.base[part] ??= hash(this.example[part]);
      else { delete stored[part]; delete this.work.base[part]; }
    }
    const text = JSON.stringify(stored);
    return text === JSON.stringify(EXTRAS()) ? null : text;
  }

  // Never writes over what another tab has stored since this one looked, unless `force` says so.
  save(force = false) {
    const text = this.text();
    this.trouble = read(this.key) === this.seen || force ? null : "conflict";
    if (this.trouble) return;
    try {
      if (text === null) localStorage.removeItem(this.key);
      else localStorage.setItem(this.key, text);
      this.seen = text;
    } catch { this.trouble = text === null ? null : "full"; }
  }
}

addEventListener("beforeunload", event => { if (Draft.unsaved().length) event.preventDefault(); });
