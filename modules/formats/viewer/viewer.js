"use strict";
// Draws documents as page.py's viewer_json gives them. Their text reaches the page only as text nodes and attributes.
// A span is {layer, row}. Each has a bar under its text, shorter spans nearer to it, and a label at its end.

const BLOCK_LENGTH = 1500; // The text is cut into blocks, and only those near the screen are drawn.
const MAX_BLOCK_SPANS = 3000;
const MAX_LANES = 8;
const LANE_PIXELS = 4;
const MAX_LISTED = 30;
const SEGMENTS = new Set(["Token", "SpaceToken", "Sentence", "Split"]);
const SPARE_HUES = [95, 0, 250, 170, 305, 60, 225, 120, 15, 285];
const hues = new Map(Object.entries({
  person: 330, organization: 212, location: 148, misc: 42, date: 268, money: 186, percent: 20, token: 230, sentence: 75,
}));

function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (name === "hue") node.style.setProperty("--hue", value);
    else if (value !== false) node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

function save(blob, name) {
  const link = element("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

const counted = (number) => number.toLocaleString("en");
const shortened = (text, length) => text.length > length ? [...text.slice(0, length + 1)].slice(0, -1).join("") + "…" : text;
const startOf = ({ layer, row }) => layer.from[row];
const endOf = ({ layer, row }) => layer.to[row];
const same = (a, b) => a.layer === b?.layer && a.row === b.row;
const inTextOrder = (a, b) => startOf(a) - startOf(b) || endOf(a) - endOf(b) || a.layer.place - b.layer.place || a.row - b.row;
const featuresOf = ({ layer, row }) =>
  layer.features.filter(({ codes }) => codes[row] >= 0).map(({ name, values, codes }) => [name, values[codes[row]]]);

// Gives each layer its colour, and `from` and `to`: its offsets in UTF-16 units.
function prepare(doc) {
  let units = null;
  if (/[\ud800-\udbff]/.test(doc.text)) {
    units = [0];
    for (const character of doc.text) units.push(units.at(-1) + character.length);
  }
  doc.layers.sort((a, b) => a.set.localeCompare(b.set) || b.isEntity - a.isEntity || a.type.localeCompare(b.type));
  doc.layers.forEach((layer, place) => {
    if (!hues.has(layer.kind)) hues.set(layer.kind, SPARE_HUES[hues.size % SPARE_HUES.length]);
    const [from, to] = [layer.starts, layer.ends].map((offsets) => units ? offsets.map((at) => units[at]) : offsets);
    const label = layer.set ? `${layer.set}: ${layer.type}` : layer.type;
    Object.assign(layer, { from, to, place, label, hue: hues.get(layer.kind), key: JSON.stringify([layer.set, layer.type]) });
  });
  const choices = [(l) => l.isEntity && !l.set, (l) => l.isEntity, (l) => !SEGMENTS.has(l.type) && l.set !== "Original markups"];
  const shownAtFirst = choices.find((choice) => doc.layers.some(choice));
  for (const layer of doc.layers) layer.shownAtFirst = Boolean(shownAtFirst?.(layer));
  return doc;
}

// A block ends after a line if it can, else after a sentence, else after a word.
function blockEnd(text, from) {
  if (text.length - from <= 3 * BLOCK_LENGTH) return text.length;
  const ahead = text.slice(from + BLOCK_LENGTH, from + 3 * BLOCK_LENGTH);
  const found = /\n/.exec(ahead) ?? /[.!?] |。/.exec(ahead) ?? /\s/.exec(ahead) ?? /[^\ud800-\udbff]|$/.exec(ahead);
  return from + BLOCK_LENGTH + found.index + found[0].length;
}

// Cuts a block into pieces of text and labels, each with the spans that lie over it, shortest first, and their lanes.
function layOut(text, { from, to }, spans) {
  const endingAt = new Map([[from, []], [to, []]]);
  spans.sort((a, b) => endOf(a) - startOf(a) - (endOf(b) - startOf(b)) || inTextOrder(a, b));
  for (const span of spans) {
    const [start, end] = [Math.max(startOf(span), from), Math.min(endOf(span), to)];
    for (const cut of [start, end]) if (!endingAt.has(cut)) endingAt.set(cut, []);
    endingAt.get(end).push(span);
  }
  const cuts = [...endingAt.keys()].sort((a, b) => a - b), pieces = [], firstAt = new Map();
  cuts.forEach((cut, index) => {
    let last = pieces.length - 1;
    for (const span of endingAt.get(cut)) {
      const isEmpty = startOf(span) === endOf(span);
      if (isEmpty || (endOf(span) === cut && !span.layer.type.endsWith("Token"))) {
        last = pieces.push({ labelOf: span, over: [], taken: 0 }) - 1;
      }
      [span.first, span.last] = [isEmpty ? last : firstAt.get(Math.max(startOf(span), from)), last];
    }
    if (cut < to) firstAt.set(cut, pieces.push({ text: text.slice(cut, cuts[index + 1]), over: [], taken: 0 }) - 1);
  });
  for (const span of spans) {
    let taken = 0;
    for (let at = span.first; at <= span.last; at++) taken |= pieces[at].taken;
    span.lane = 31 - Math.clz32(~taken & (taken + 1)); // The lowest free one.
    for (let at = span.first; at <= span.last && span.lane < MAX_LANES; at++) {
      pieces[at].taken |= 1 << span.lane;
      pieces[at].over.push(span);
    }
  }
  return pieces;
}

function drawPiece({ text, labelOf, over, taken }, index, selected) {
  const span = labelOf ?? over[0];
  if (!span) return text;
  const tinted = labelOf ?? over.find(({ layer }) => !SEGMENTS.has(layer.type)) ?? span;
  const node = element("mark", { hue: tinted.layer.hue }, text ?? "");
  node.span = span;
  if (labelOf) node.dataset.label = span.layer.label;
  // The images are a pixel too wide, or rounding would leave seams. Only a token's bar stops short of the next.
  const tint = SEGMENTS.has(tinted.layer.type) ? []
    : ["linear-gradient(var(--tint) 0 0) 0 0 / calc(100% + 1px) calc(100% - var(--below))"];
  const bars = over.map(({ layer, lane, last }) => `linear-gradient(hsl(${layer.hue} var(--bar)) 0 0) `
    + `left 0 bottom calc(var(--below) - ${lane * LANE_PIXELS + 2.5}px) / calc(100% + ${last === index && !labelOf ? -1 : 1}px) 2.5px`);
  node.style.setProperty("--below", `${(32 - Math.clz32(taken)) * LANE_PIXELS}px`);
  node.style.background = [...bars, ...tint].map((image) => `${image} no-repeat`).join();
  node.classList.toggle("first", span.first === index);
  node.classList.toggle("last", span.last === index);
  node.classList.toggle("selected", selected?.first <= index && index <= selected.last);
  return node;
}

function featureTable(rows) {
  const value = (name, json) => name === "confidence" && +json >= 0 && +json <= 1
    ? [element("meter", { value: json, "aria-label": name }), ` ${json}`]
    : [json[0] === '"' ? JSON.parse(json) : json];
  return element("dl", {}, ...rows.flatMap(([name, json]) => [element("dt", {}, name), element("dd", {}, ...value(name, json))]));
}

class Viewer {
  // `exports` maps further download formats to functions that fetch and save them.
  constructor(root, docs, exports = {}) {
    Object.assign(this, { docs, switched: new Map(), near: new Set(), blocks: [] });
    this.observer = new IntersectionObserver((entries) => {
      for (const { target, isIntersecting } of entries) this.near[isIntersecting ? "add" : "delete"](target.block);
      for (const block of this.near) if (block.isStale) this.draw(block);
    }, { rootMargin: "600px" });
    this.legend = element("div", { class: "legend" });
    this.details = element("aside", { "aria-live": "polite", "aria-label": "Details" });
    this.text = element("div", {
      class: "text", tabindex: 0, role: "group", "aria-label": "Text. The left and right arrow keys go through the annotations.",
      onclick: ({ target }) => { if (getSelection().isCollapsed) this.pick(target); },
    });
    root.onkeydown = (event) => this.press(event);
    root.className = "viewer";
    root.replaceChildren(this.toolbar(exports), this.legend, element("div", { class: "panes" }, this.text, this.details));
    if (docs.length) this.open(0);
    else this.text.append("There are no documents.");
  }

  toolbar(exports) {
    const actions = { "as shown": () => save(new Blob(this.shownAsJsonLines()), "annotations.jsonl"), ...exports };
    const names = Object.keys(actions);
    const format = element("select", { "aria-label": "Download format" }, ...names.map((name) => new Option(name)));
    const download = element("button", { onclick: () => actions[format.value]() }, "Download");
    let title = element("h2", {}, this.docs[0]?.name ?? "");
    if (this.docs.length > 1) {
      title = element("select", { "aria-label": "Document", onchange: () => this.open(title.selectedIndex) });
      this.docs.forEach((doc, index) =>
        title.append(new Option(`${index + 1} of ${counted(this.docs.length)}: ${doc.name || shortened(doc.text, 50)}`)));
    }
    return element("div", { class: "toolbar" }, title, element("span", {}, names.length > 1 ? format : "", download));
  }

  shownLayers(doc = this.doc) {
    return doc.layers.filter((layer) => this.switched.get(layer.key) ?? layer.shownAtFirst);
  }

  open(index) {
    const { text } = this.doc = prepare(this.docs[index]);
    this.observer.disconnect();
    this.near.clear();
    this.text.replaceChildren();
    this.blocks = [];
    for (let from = 0; from < text.length || !this.blocks.length; from = this.blocks.at(-1).to) {
      const to = blockEnd(text, from), node = element("div", {}, text.slice(from, to));
      this.blocks.push(node.block = { from, to, node });
      this.text.append(node);
      this.observer.observe(node);
    }
    this.near.add(this.blocks[0]);
    this.drawLegend();
    this.select(null);
  }

  drawLegend() {
    this.legend.replaceChildren();
    const sets = new Set(this.doc.layers.map((layer) => layer.set));
    for (const set of sets) {
      const layers = this.doc.layers.filter((layer) => layer.set === set);
      const checkbox = (switched) => element("input", { type: "checkbox", onchange: ({ target }) => {
        for (const layer of switched) this.switched.set(layer.key, target.checked);
        showState();
        this.select(this.shownLayers().includes(this.selected?.layer) ? this.selected : null);
      } });
      const all = checkbox(layers), boxes = layers.map((layer) => checkbox([layer]));
      const showState = () => {
        const shown = new Set(this.shownLayers());
        boxes.forEach((box, index) => { box.checked = shown.has(layers[index]); });
        all.checked = boxes.some((box) => box.checked); // So that a partly shown set is first switched off.
        all.indeterminate = all.checked && !boxes.every((box) => box.checked);
      };
      showState();
      this.legend.append(element("div", { role: "group", "aria-label": set || "Default set" },
        element("label", { class: "set" }, all, set || (sets.size > 1 ? "Default set" : "All")),
        ...layers.map((layer, index) => element("label", { class: "type", hue: layer.hue },
          boxes[index], layer.type, " ", element("small", {}, counted(layer.from.length))))));
    }
  }

  // The shown spans for which `accepts(start, end)` holds, up to a limit.
  find(accepts, limit, doc = this.doc) {
    const spans = [];
    for (const layer of this.shownLayers(doc)) {
      for (let row = 0; row < layer.from.length && spans.length < limit; row++) {
        if (accepts(layer.from[row], layer.to[row])) spans.push({ layer, row });
      }
    }
    return spans;
  }

  draw(block) {
    const { from, to, node } = block, { text } = this.doc;
    const spans = this.find((start, end) => (start < to || to === text.length) && (end > from || start >= from), MAX_BLOCK_SPANS);
    node.classList.toggle("crowded", spans.length === MAX_BLOCK_SPANS);
    let selected = spans.find((span) => same(span, this.selected));
    if (!selected && this.selected && this.blockOf(this.selected) === block) spans.push(selected = { ...this.selected });
    const pieces = layOut(text, block, spans);
    const lanes = Math.min(Math.max(0, ...spans.map((span) => span.lane)), MAX_LANES - 1);
    node.style.setProperty("--lanes", `${lanes * LANE_PIXELS}px`);
    node.replaceChildren(...pieces.map((piece, index) => drawPiece(piece, index, selected)));
    block.isStale = false;
  }

  blockOf(span) {
    return this.blocks.findLast((block) => block.from <= startOf(span));
  }

  select(span) {
    this.selected = span;
    for (const block of this.blocks) block.isStale = true;
    for (const block of this.near) this.draw(block);
    this.details.classList.toggle("open", Boolean(span));
    this.details.replaceChildren(...span ? this.describe(span) : this.overview());
  }

  pick(node) {
    if (node.span) node.scrollIntoView({ block: "nearest" }); // On a narrow screen the details would cover it.
    this.select(node.span);
  }

  goTo(span) {
    this.text.focus({ preventScroll: true });
    if (!span) return;
    const block = this.blockOf(span);
    this.near.add(block);
    this.select(span);
    block.node.querySelector(".selected").scrollIntoView({ block: "nearest" });
  }

  // The shown span that follows (direction 1) or precedes (-1) another; without one, the first or last.
  neighbour(origin, direction) {
    const candidates = this.shownLayers().flatMap((layer) => {
      let [low, high] = [0, layer.from.length];
      while (low < high) {
        const row = (low + high) >> 1, order = origin ? inTextOrder({ layer, row }, origin) : direction;
        [low, high] = order > 0 || (order === 0 && direction < 0) ? [low, row] : [row + 1, high];
      }
      const row = direction > 0 ? low : low - 1;
      return row in layer.from ? [{ layer, row }] : [];
    });
    return candidates.sort(inTextOrder).at(direction > 0 ? 0 : -1);
  }

  press(event) {
    const direction = { ArrowRight: 1, ArrowLeft: -1, Home: 1, End: -1 }[event.key];
    if (!this.doc || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    if (event.key === "Escape") this.select(null);
    if (!direction || event.target !== this.text) return;
    event.preventDefault();
    this.goTo(this.neighbour(event.key.startsWith("Arrow") ? this.selected : null, direction));
  }

  overview() {
    const count = this.shownLayers().reduce((sum, layer) => sum + layer.from.length, 0);
    const hint = count ? "Click one to see its features, or step through them with the ← and → keys." : "";
    const heading = `${count ? counted(count) : "No"} annotation${count === 1 ? "" : "s"} shown`;
    return [element("h3", {}, heading), element("p", {}, hint), featureTable(this.doc.features)];
  }

  describe(span) {
    const { layer, row } = span, [from, to] = [startOf(span), endOf(span)];
    const textOf = (other, length) => shortened(this.doc.text.slice(startOf(other), endOf(other)), length);
    const tag = ({ hue, label }) => element("span", { class: "tag", hue }, label);
    const button = (sign, title, onclick) => element("button", { title, "aria-label": title, onclick }, sign);
    const others = this.find((start, end) => start < to && end > from, MAX_LISTED).filter((other) => !same(other, span));
    return [
      element("header", {}, tag(layer),
        button("←", "Previous", () => this.goTo(this.neighbour(span, -1))),
        button("→", "Next", () => this.goTo(this.neighbour(span, 1))),
        button("×", "Close", () => { this.select(null); this.goTo(null); })),
      element("h3", { dir: "auto" }, textOf(span, 200)),
      featureTable([["span", `${layer.starts[row]}–${layer.ends[row]}`], ...featuresOf(span)]),
      others.length ? element("h4", {}, "Overlaps") : "",
      ...others.sort(inTextOrder).map((other) =>
        element("button", { class: "overlap", onclick: () => this.goTo(other) }, tag(other.layer), " ", textOf(other, 40))),
    ];
  }

  shownAsJsonLines() {
    const quoted = JSON.stringify;
    return this.docs.map(prepare).map((doc) => {
      const records = this.find(() => true, Infinity, doc).sort(inTextOrder).map((span) => {
        const { layer, row } = span, text = doc.text.slice(startOf(span), endOf(span));
        const own = { start: layer.starts[row], end: layer.ends[row], type: layer.type, text, ...layer.set && { set: layer.set } };
        const features = featuresOf(span).map(([name, json]) => `,${quoted(Object.hasOwn(own, name) ? `feature_${name}` : name)}:${json}`);
        return `${quoted(own).slice(0, -1)}${features.join("")}}`;
      });
      return `{"name":${quoted(doc.name)},"text":${quoted(doc.text)},"entities":[${records}]}\n`;
    });
  }
}

function showEmbeddedDocuments() {
  const docs = Array.from(document.querySelectorAll("script.document"), (node) => JSON.parse(node.textContent));
  if (docs[0]?.name) document.title = `${docs[0].name} · Margent`;
  new Viewer(document.getElementById("viewer"), docs);
  if (!window.frameElement?.srcdoc) return;
  const fitNotebookFrame = () => { frameElement.style.height = `${Math.min(document.body.offsetHeight + 1, 640)}px`; };
  new ResizeObserver(fitNotebookFrame).observe(document.body);
}
