
// The error report, after viewer.js. Its data is what mistakes.py's summary gives.
const PAGE_SIZE = 100;
const KINDS = ["Missed", "False alarm", "Wrong type", "Wrong span"];

class Report {
  constructor(root, { types, matrix, groups }) {
    this.docs = document.querySelectorAll("script.document");
    this.groups = groups.map(([kind, gold, found, goldText, foundText, cases]) => ({ kind, gold, found, goldText, foundText, cases }));
    for (const [, kind] of types) if (!hues.has(kind)) hues.set(kind, SPARE_HUES[hues.size % SPARE_HUES.length]);
    this.hues = new Map(types.map(([type, kind]) => [type, hues.get(kind)]));
    this.cell = null;
    this.kinds = KINDS.map(() => element("input", { type: "checkbox", checked: "", onchange: () => this.list() }));
    this.search = element("input", { type: "search", placeholder: "Filter by text", "aria-label": "Filter by text", oninput: () => this.list() });
    this.status = element("p", { "aria-live": "polite" });
    this.rows = element("div", { class: "card rows" });
    const total = (kind) => this.total(this.groups.filter((group) => group.kind === kind));
    root.append(
      element("section", {}, element("h2", {}, "Confusion matrix"), element("div", { class: "card wide" }, this.matrix(matrix)),
        element("p", {}, "A wrong span is both a miss and a false alarm. Click a cell to filter the list.")),
      element("section", { class: "mistakes" }, element("h2", {}, "Mistakes, the most frequent first"),
        element("div", { class: "filters" },
          ...KINDS.map((kind, at) => element("label", {}, this.kinds[at], kind, element("small", {}, counted(total(kind))))), this.search),
        this.status, this.rows));
    this.list();
  }

  total(groups) {
    return groups.reduce((sum, group) => sum + group.cases.length, 0);
  }

  tag(type) {
    return element("span", { class: "tag", hue: this.hues.get(type) }, type);
  }

  matrix(cells) {
    const types = [...this.hues.keys(), ""], counts = new Map(cells.map(([gold, found, count]) => [JSON.stringify([gold, found]), count]));
    const most = cells.reduce((high, [gold, found, count]) => gold === found ? high : Math.max(high, count), 1);
    const heading = (type, none) => element("th", {}, type ? this.tag(type) : none);
    const cell = (gold, found) => {
      const count = counts.get(JSON.stringify([gold, found]));
      if (!count || gold === found) return element("td", { class: count ? "right" : "none" }, count ? counted(count) : "·");
      const button = element("button", { "aria-pressed": "false", title: `Gold: ${gold || "nothing"}. Found: ${found || "nothing"}.`, onclick: () => {
        this.cell?.button.setAttribute("aria-pressed", "false");
        this.cell = this.cell?.button === button ? null : { gold, found, button };
        this.cell?.button.setAttribute("aria-pressed", "true");
        this.list();
      } }, counted(count));
      button.style.setProperty("--weight", Math.sqrt(count / most));
      return element("td", {}, button);
    };
    return element("table", { class: "matrix" },
      element("thead", {}, element("tr", {}, element("th", {}, "Gold ↓ Found →"), ...types.map((type) => heading(type, "Missed")))),
      element("tbody", {}, ...types.map((gold) =>
        element("tr", {}, heading(gold, "False alarm"), ...types.map((found) => cell(gold, found))))));
  }

  inCell({ kind, gold, found }) {
    const { cell } = this;
    if (!cell) return true;
    if (kind !== "Wrong span") return gold === cell.gold && found === cell.found;
    return (gold === cell.gold && !cell.found) || (found === cell.found && !cell.gold);
  }

  list() {
    const wanted = this.search.value.trim().toLowerCase();
    const groups = this.groups.filter((group) => this.kinds[KINDS.indexOf(group.kind)].checked && this.inCell(group)
      && `${group.goldText}\n${group.foundText}`.toLowerCase().includes(wanted));
    const scope = this.cell ? ` ${this.cell.button.title}` : "";
    this.status.textContent = `${counted(this.total(groups))} of ${counted(this.total(this.groups))} mistakes.${scope}`;
    this.rows.replaceChildren();
    this.rows.hidden = !groups.length;
    this.page(this.rows, groups, (group) => this.group(group));
  }

  page(parent, items, draw, from = 0) {
    parent.append(...items.slice(from, from + PAGE_SIZE).map(draw));
    const left = items.length - from - PAGE_SIZE;
    const more = element("button", { class: "more", onclick: () => { more.remove(); this.page(parent, items, draw, from + PAGE_SIZE); } },
      `Show more (${counted(left)} left)`);
    if (left > 0) parent.append(more);
  }

  group(group) {
    const { kind, gold, found, goldText, foundText, cases } = group;
    const name = (text, type) => [element("bdi", {}, shortened(text, 60)), " ", this.tag(type)];
    const what = kind === "Wrong type" ? [...name(goldText, gold), " found as ", this.tag(found)]
      : kind === "Wrong span" ? [...name(goldText, gold), " found as ", ...name(foundText, found)]
        : name(goldText || foundText, gold || found);
    const node = element("details", { ontoggle: () => { if (node.children.length === 1) this.page(node, cases, (each) => this.line(group, each)); } },
      element("summary", {}, element("b", {}, `${counted(cases.length)}×`), element("small", {}, kind),
        element("span", { class: "what" }, ...what), this.context(group, cases[0])));
    return node;
  }

  context({ gold, found }, [, , , , before, text, after]) {
    return element("span", { class: "context" }, element("span", { class: "before" }, element("bdi", {}, before)),
      element("u", { hue: this.hues.get(gold || found) }, shortened(text, 60)), element("span", {}, after));
  }

  line(group, mistake) {
    return element("button", { class: "line", title: "Show it in its document", onclick: () => this.show(group, mistake) },
      this.context(group, mistake));
  }

  show({ gold }, [number, start, end, type]) {
    const root = element("div"), close = element("button", { class: "close", onclick: () => dialog.close() }, "Close");
    const dialog = element("dialog", { onclose: () => dialog.remove(), onclick: ({ target }) => { if (target === dialog) dialog.close(); } }, close, root);
    document.body.append(dialog);
    dialog.showModal();
    const viewer = new Viewer(root, [JSON.parse(this.docs[number].textContent)]), { layers } = viewer.doc;
    for (const layer of layers) viewer.switched.set(layer.key, true);
    viewer.drawLegend();
    const layer = layers.find((each) => each.type === type && each.set === (gold ? "Gold" : "Found"));
    viewer.goTo({ layer, row: layer.starts.findIndex((at, row) => at === start && layer.ends[row] === end) });
    requestAnimationFrame(() => root.querySelector(".selected")?.scrollIntoView({ block: "center" }));
  }
}

document.title = `${document.querySelector("h1").textContent} · Margent`;
const mistakes = JSON.parse(document.querySelector("script.mistakes").textContent);
if (mistakes.types.length) new Report(document.getElementById("report"), mistakes);
