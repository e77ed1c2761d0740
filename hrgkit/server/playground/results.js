// Asking the server about a draft. Long work comes in parts, so that what is finished is never lost.

const IDLE = 800;  // Milliseconds without an edit, before a search that gave up is run again at length.

// Throws an error that has the response's `status`, if there is one.
export async function post(task, fields, signal) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(`playground/${task}`, { method: "POST", headers, body: JSON.stringify(fields), signal })
    .catch(() => { throw new Error("the server does not answer: is hrg serve still running?"); });
  if (response.ok) return response;
  const { status, statusText } = response, refusal = await response.json().catch(() => ({}));
  throw Object.assign(new Error(refusal.error ?? (status === 413 ? "the files are past the limit of 1 MB" : statusText)), { status });
}

// What the server has said of one example: its last good reply, and the verdicts by the text of their lines.
export class Results {
  reply = null;
  grammar = null;
  verdicts = new Map();

  // Returns the known verdicts on a suite, with today's line numbers.
  on(sentences) {
    return sentences.split("\n").flatMap((text, at) => this.verdicts.has(text) ? [{ ...this.verdicts.get(text), line: at + 1 }] : []);
  }

  // Yields after each answer, with the reply and the number of lines that are still to be judged.
  async* update(fields, signal) {
    const grammar = JSON.stringify(fields.files), texts = fields.sentences.split("\n");
    const isNew = text => text.trim() && (grammar !== this.grammar || (this.verdicts.get(text)?.isPending ?? true));
    const ask = (task, more) => post(task, { ...fields, ...more }, signal).then(response => response.json())
      .catch(({ message, status }) => ({ broken: true, isLate: status === 413, problems: [{ severity: "error", message }] }));
    const keep = ({ lines, pending }) => {
      if (grammar !== this.grammar) Object.assign(this, { grammar, verdicts: new Map() });
      for (const each of lines) this.verdicts.set(texts[each.line - 1], { ...each, isPending: pending.includes(each.line) });
    };
    let pending = texts.flatMap((text, at) => isNew(text) ? [at + 1] : []), most = Infinity;
    let reply = await ask("run", { lines: pending });
    if (reply.isLate && !(await ask("judge", { lines: [] })).broken)  // The grammar is sound, and some sentence is slow.
      [reply, most] = [{ problems: [], samples: [], lines: [], pending, failure: reply.problems[0].message }, 1];
    if (reply.broken) return yield [reply, 0];
    keep(this.reply = reply);
    yield [reply, (pending = reply.pending).length];

    const graph = fields.graph.trim() || reply.graph;
    if (graph && !reply.generated) {
      const { generated = [], ungenerated, problems } = await ask("generate", { graph });
      yield [Object.assign(reply, { generated, ungenerated: problems?.[0].message ?? ungenerated }), pending.length];
    }
    while (pending.length) {
      if (this.verdicts.has(texts[pending[0] - 1])) await new Promise(resume => { setTimeout(signal.onabort = resume, IDLE); });
      let judged = await ask("judge", { lines: pending.slice(0, most) });
      if (judged.isLate && most > 1) { most = 1; continue; }
      if (judged.isLate) judged = { lines: [{ line: pending[0], outcome: "stopped", message: judged.problems[0].message }], pending: [] };
      if (judged.broken) return yield [judged, 0];
      if (signal.aborted) return;
      keep(judged);
      yield [reply, (pending = [...judged.pending, ...pending.slice(most)]).length];
    }
  }
}
