// The behaviour of sentence.html. Steps are numbered in the order of rewriting; place n is the state after n of them.

function numberIn(element, letter) {
  const name = [...element.classList].find(each => each[0] === letter && /^.\d+$/.test(each));
  return name && +name.slice(1);
}

function around(elements) {
  const boxes = [...elements].map(each => each.getBoundingClientRect());
  const [left, top] = ["left", "top"].map(side => Math.min(...boxes.map(box => box[side])));
  const [right, bottom] = ["right", "bottom"].map(side => Math.max(...boxes.map(box => box[side])));
  return { left, top, right, bottom, width: right - left, height: bottom - top };
}

// Scrolls a picture, and never the page, until the elements are in view.
function reveal(picture, elements) {
  if (!elements.length) return;
  const view = picture.getBoundingClientRect(), box = around(elements);
  if (box.left < view.left || box.right > view.left + picture.clientWidth)
    picture.scrollLeft += (box.left + box.right - picture.clientWidth) / 2 - view.left;
  if (box.top < view.top || box.bottom > view.top + picture.clientHeight)
    picture.scrollTop += (box.top + box.bottom - picture.clientHeight) / 2 - view.top;
}

const first = (parent, selector) => [...parent.querySelectorAll(selector)].slice(0, 1);

function linkZoom(pane) {
  const picture = pane.querySelector(".picture"), svg = picture.querySelector("svg");
  for (const button of svg ? pane.querySelectorAll("[data-zoom]") : []) button.addEventListener("click", () => {
    const { width, height } = svg.getBoundingClientRect();
    const fit = Math.min(picture.clientWidth / width, (0.7 * innerHeight - 8) / height);
    const factor = +button.dataset.zoom || fit;
    Object.assign(svg.style, { width: `${width * factor}px`, height: `${height * factor}px` });
  });
}

// The whole rewriting has one layout, so nothing moves: each element is shown while it exists.
function showRewriting(frame, boxes, place) {
  const latest = [], svg = frame.querySelector("svg");
  for (const part of frame.querySelectorAll("g.node, g.edge")) {
    const box = boxes[numberIn(part, "b")];
    const [name, added, replaced] = box?.find(each => place <= each[2]) ?? [null, box ? Infinity : numberIn(part, "a")];
    if (name !== null && part.matches(".node")) part.querySelector("text").textContent = name;
    part.classList.toggle("absent", added > place);
    part.classList.toggle("added", added === place && replaced !== place);
    part.classList.toggle("due", replaced === place);
    if (added === place) latest.push(part);
  }
  if (!svg || !frame.clientWidth) return;
  // What was added is shown whole, smaller if need be, and with it what is due next if both stay legible.
  const scaleFor = parts => {
    const { width, height } = around(parts);
    return Math.min(1, (frame.clientWidth - 24) / width, (frame.clientHeight - 24) / height);
  };
  svg.style.width = svg.style.height = "";
  const both = [...latest, ...frame.querySelectorAll(".node.due")];
  if (!both.length) return;
  const shown = !latest.length || scaleFor(both) > 0.7 ? both : latest, scale = scaleFor(shown);
  for (const side of ["width", "height"]) svg.style[side] = `${svg.getAttribute(side) * scale}px`;
  reveal(frame, shown);
}

// The steps open so that the buttons stay under the mouse: below them if there is room, and else above.
function toggleDock(dock, open) {
  if (dock.matches(".open") === open) return;
  const controls = dock.querySelector(".controls"), top = () => controls.getBoundingClientRect().top, before = top();
  dock.classList.toggle("open", open);
  dock.classList.remove("upward");
  const hasMoved = () => Math.abs(top() - before) > 1;
  if (open && hasMoved()) dock.classList.add("upward");
  if (!open || !hasMoved()) return;
  dock.style.position = "static";  // While it sticks to the window's edge, scrolling does not move it.
  for (let above = dock; above; above = above.parentElement) above.scrollTop += top() - before;
  dock.style.position = "";
}

// Edges cross each other's labels, so a label under the pointer goes before any line.
function partAt({ clientX, clientY, target }) {
  const distance = label => {
    const { left, right, top, bottom } = label.getBoundingClientRect();
    return Math.hypot((left + right) / 2 - clientX, (top + bottom) / 2 - clientY);
  };
  const labels = document.elementsFromPoint(clientX, clientY).filter(each => each.matches(".pane text"));
  return (labels.sort((one, other) => distance(one) - distance(other))[0] ?? target).closest("g, [data-step]");
}

function linkReading(section) {
  const steps = [...section.querySelectorAll(".step")];
  const [slider, dock, frame] = ["input", ".dock", ".frame"].map(name => section.querySelector(name));
  const [otherSteps, otherEdges] = JSON.parse(section.dataset.differs), boxes = JSON.parse(section.dataset.boxes);
  const stepOf = new Map([...section.querySelectorAll("[data-step]")].map(word => [word, +word.dataset.step]));
  for (const part of section.querySelectorAll(".pane g")) {
    const step = numberIn(part, "s"), edge = numberIn(part, "e");
    if (step === undefined) continue;
    stepOf.set(part, step);
    if (edge === undefined ? !part.matches(".word") && otherSteps.includes(step) : otherEdges.includes(edge))
      part.classList.add("differs");
  }
  let marked;
  const mark = step => {
    if (step === marked) return;
    marked = step;
    const last = step < 0 ? -1 : +steps[step + 1].dataset.last;
    for (const [part, own] of stepOf) {
      part.classList.toggle("own", own === step);
      part.classList.toggle("under", own > step && own <= last);
    }
  };
  const chosen = () => (dock.matches(".open") ? slider.value - 1 : -1);
  const go = (place, open = true) => {
    slider.value = place;
    toggleDock(dock, open);
    steps.forEach((each, at) => { each.hidden = at !== +slider.value; });
    showRewriting(frame, boxes, +slider.value);
    mark(chosen());
    for (const picture of section.querySelectorAll(".pane .picture")) reveal(picture, first(picture, ".own"));
  };
  for (const area of section.querySelectorAll("h2, .pane .picture")) {
    area.addEventListener("mousemove", event => mark(stepOf.get(partAt(event)) ?? chosen()));
    area.addEventListener("mouseleave", () => mark(chosen()));
    area.addEventListener("click", event => stepOf.has(partAt(event)) && go(stepOf.get(partAt(event)) + 1));
  }
  slider.addEventListener("input", () => go(slider.value));
  section.querySelector(".back").addEventListener("click", () => go(slider.value - 1));
  section.querySelector(".next").addEventListener("click", () => go(+slider.value + 1));
  section.querySelector(".close").addEventListener("click", () => go(0, false));
  section.querySelectorAll(".pane").forEach(linkZoom);
}

// Readings take turns in one place. `choose` hears of one that is not on the page.
function linkSentence(sentence, choose) {
  const sections = [...sentence.querySelectorAll("section[data-rank]")];
  const buttons = [...sentence.querySelectorAll(".index button")];
  const show = rank => {
    if (!sections.some(each => each.dataset.rank === rank)) return choose(+rank);
    for (const each of sections) each.hidden = each.dataset.rank !== rank;
    for (const each of buttons) each.toggleAttribute("aria-current", each.dataset.rank === rank);
    for (const picture of sentence.querySelectorAll("section:not([hidden]) .pane .picture")) {
      reveal(picture, first(picture, picture.querySelector(".differs") ? ".differs" : ".word"));
    }
  };
  sections.forEach(linkReading);
  for (const button of buttons) button.addEventListener("click", () => show(button.dataset.rank));
  if (sections.length) show(sections[0].dataset.rank);
}
