// The two editors of the playground, on CodeMirror.

import * as cm from "./codemirror.js";

// Colours only: the server reads the grammar.
const COLOURS = [
  [/^#.*/, "comment"], [/^"(?:[^"\\]|\\.)*"?/, "string"], [/^%[a-z]+/, "keyword"], [/^\{\w[\w-]*\}/, "meta"],
  [/^(?:->|@\s*[\d.eE+-]*|\|)/, "keyword"], [/^\?[^\s\],]+/, "labelName"], [/^[^\s()[\]{}"=,#]+(?==)/, "typeName"],
  [/^(?:[^\s()[\]{}"=,#|@-]|-(?!>))+/, null],
];
const language = rules => cm.StreamLanguage.define({
  languageData: { commentTokens: { line: "#" } },
  token(stream) {
    for (const [pattern, kind] of rules) if (stream.match(pattern)) return kind;
    stream.next();
    return null;
  },
});
const LANGUAGES = { grammar: language(COLOURS), suite: language([[/^\s*#.*/, "comment"], [/^\t.*/, "meta"], [/^[^\t]+/, null]]), table: [] };

class Note extends cm.WidgetType {
  constructor(className, textContent) { super(); this.look = { className, textContent }; }
  eq(other) { return JSON.stringify(this.look) === JSON.stringify(other.look); }
  toDOM() { return Object.assign(document.createElement("span"), this.look); }
  ignoreEvent() { return false; }
}

const setNotes = cm.StateEffect.define();
const notes = cm.StateField.define({
  create: () => cm.Decoration.none,
  update: (value, change) => change.effects.find(each => each.is(setNotes))?.value ?? value.map(change.changes),
  provide: field => cm.EditorView.decorations.from(field),
});

export class Editor {
  // `changed` hears of each new text, and `moved` of each new line of the cursor.
  constructor(parent, label, changed, moved = () => {}) {
    const lineOf = state => state.doc.lineAt(state.selection.main.head).number;
    this.extensions = [
      cm.lineNumbers(), cm.history(), cm.highlightActiveLine(), cm.bracketMatching(), notes,
      cm.syntaxHighlighting(cm.defaultHighlightStyle), cm.keymap.of([...cm.defaultKeymap, ...cm.historyKeymap]),
      cm.EditorView.contentAttributes.of({ "aria-label": label }),
      cm.EditorView.updateListener.of(({ docChanged, state, startState }) => {
        if (lineOf(state) !== lineOf(startState)) moved(lineOf(state));
        if (docChanged) changed(state.doc.toString());
      }),
    ];
    this.view = new cm.EditorView({ parent });
    this.states = new Map();
    // Left to the browser, several lines typed at once, as by dictation, can delete lines that are scrolled away.
    this.view.contentDOM.addEventListener("beforeinput", (event) => {
      if (event.inputType !== "insertText" || !event.data?.includes("\n")) return;
      event.preventDefault();
      this.view.dispatch(this.view.state.replaceSelection(event.data), { scrollIntoView: true, userEvent: "input" });
    });
  }

  // A text that was open before, under the same key, keeps its cursor and its undo history.
  open(key, text, kind) {
    this.states.set(this.key, this.view.state);
    const kept = this.states.get(this.key = key);
    const hasGraphs = kind === "suite" && text.includes("\t");  // Wrapped, those would fill the page.
    const extensions = [this.extensions, LANGUAGES[kind], kind === "suite" ? [] : cm.lintGutter(), hasGraphs ? [] : cm.EditorView.lineWrapping];
    this.view.setState(kept?.doc.toString() === text ? kept : cm.EditorState.create({ doc: text, extensions }));
  }

  line(number) {
    const { doc } = this.view.state;
    return doc.line(Math.min(Math.max(number, 1), doc.lines));
  }

  goTo(line, column = 1, focus = true) {
    const { from, to } = this.line(line), anchor = Math.min(from + column - 1, to);
    this.view.dispatch({ selection: { anchor }, effects: cm.EditorView.scrollIntoView(anchor, { y: "nearest", yMargin: 40 }) });
    if (focus) this.view.focus();
  }

  markProblems(problems) {
    const diagnostics = problems.map(({ line, column, severity, message }) => {
      const { from, to } = this.line(line), start = Math.max(from, Math.min(from + (column ?? 1) - 1, to - 1));
      return { from: start, to, severity, message };
    });
    this.view.dispatch(cm.setDiagnostics(this.view.state, diagnostics));
  }

  // Each note stands after its line's sentence, before any recorded graph.
  annotate(lines) {
    const note = ({ line, className, text }) => {
      const { from, text: written } = this.line(line), [sentence] = written.match(/^\s*[^\t]*/);
      return cm.Decoration.widget({ widget: new Note(className, text), side: 1 }).range(from + sentence.length);
    };
    this.view.dispatch({ effects: setNotes.of(cm.Decoration.set(lines.map(note), true)) });
  }
}
