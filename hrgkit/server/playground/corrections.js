// Choosing a model's reading by its discriminants, and accepting it for the treebank.

import { $, button, element } from "./elements.js";

export const own = (table, sentence) => Object.hasOwn(table, sentence) ? table[sentence] : undefined;

// Shows a constraint with the words in place of their offsets, which count code points.
function worded(constraint, sentence) {
  const letters = [...sentence];
  const parts = constraint.split(/<(\d+:\d+)>/).map((part, at) =>
    at % 2 ? element("q", {}, letters.slice(...part.split(":").map(Number)).join("")) : element("code", {}, at ? part : part.replace(/[^(]$/, "$& ")));
  return element("span", { title: constraint }, ...parts);
}

// `edit` takes a function that changes the work.
export function showCorrections(reply, work, edit) {
  const { sentence, discriminants = [], result, rank } = reply, choices = own(work.choices, sentence);
  $("correcting").hidden = !reply.discriminants && !choices;
  const { require = [], forbid = [] } = choices ?? {};
  const choose = next => edit(() => {
    work.choices[sentence] = { require, forbid, ...next };
    if (!work.choices[sentence].require.length && !work.choices[sentence].forbid.length && !next.rank) delete work.choices[sentence];
  });
  const answered = (list, name, word) => list.map(constraint => element("li", {},
    element("b", {}, word), worded(constraint, sentence),
    button("Undo", () => choose({ [name]: list.filter(each => each !== constraint) }))));
  $("answered").replaceChildren(...answered(require, "require", "Yes"), ...answered(forbid, "forbid", "No"));
  $("discriminants").replaceChildren(...discriminants.map(({ constraint, probability, holds }) => element("li", { className: holds ? "holds" : "" },
    button("Yes", () => choose({ require: [...require, constraint] })),
    button("No", () => choose({ forbid: [...forbid, constraint] })),
    worded(constraint, sentence),
    element("span", { className: "muted", title: holds ? "Reading 1 has this" : "" }, `${holds ? "● " : ""}${Math.round(100 * probability)}%`))));
  if (reply.discriminants?.length === 0) $("discriminants").append(element("li", { className: "muted" }, "No other reading is left."));

  const accepted = own(work.accepted, sentence), isAccepted = !!result && accepted?.mrs === result.mrs;
  Object.assign($("accept"), {
    hidden: !result,
    textContent: isAccepted ? "✓ Accepted" : accepted ? "Accept this reading instead" : "Accept this reading",
    title: isAccepted ? "Click to leave it out of the treebank" : "Put it in the treebank",
    onclick() {
      if (isAccepted) return edit(() => { delete work.accepted[sentence]; }, rank);
      work.accepted[sentence] = result;
      choose({ rank });
    },
  });
  $("accept").setAttribute("aria-pressed", isAccepted);
}
