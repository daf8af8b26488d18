// The served page's form. It follows viewer.js in one script. Its URLs are relative, so the app can be mounted anywhere.

const EXAMPLE = "Ada Lovelace met Charles Babbage in London on 5 June 1833. The British government had spent £17,000 "
  + "on his first engine, with the support of the Royal Society. Luigi Menabrea described the second after a lecture in "
  + "Turin, and Lovelace translated his paper from French.";
const field = (id) => document.getElementById(id);
let formats = [], latest = 0, chosenFiles = null;

function report(message, hasFailed = false) {
  field("status").textContent = message;
  field("status").classList.toggle("failed", hasFailed);
}

const reportingErrors = (action) => (...given) => action(...given).catch((error) => report(error.message, true));

async function request(url, options = {}) {
  const key = field("key").value.trim();
  const headers = { ...options.headers, ...key && { Authorization: `Bearer ${key}` } };
  const response = await fetch(url, { ...options, headers }).catch(() => { throw new Error("The server cannot be reached."); });
  if (response.ok) return response;
  if (response.status === 401) {
    field("key-label").hidden = false;
    throw new Error(key ? "The API key is wrong." : "This server needs an API key.");
  }
  throw new Error((await response.json().catch(() => ({}))).detail ?? `The server answered ${response.status}.`);
}

async function listPipelines() {
  const listing = await (await request("pipelines")).json();
  formats = listing.formats.output;
  field("pipeline").replaceChildren(...listing.pipelines.map(({ name }) => new Option(name, name)));
  report("");
}

// Sends the files or else the text. Text goes as the body, since a form would change its line ends.
async function annotate(files) {
  const turn = ++latest;
  chosenFiles = files;
  if (!formats.length) await listPipelines();
  const pipeline = field("pipeline").value, body = files ? new FormData() : field("text").value;
  if (!body) return report("There is no text yet.");
  for (const file of files ?? []) body.append("file", file);
  const post = (format) => request(`annotate?${new URLSearchParams({ pipeline, format })}`, { method: "POST", body });
  const download = reportingErrors(async (format) => {
    const response = await post(format);
    save(await response.blob(), /"(.+)"/.exec(response.headers.get("Content-Disposition"))?.[1] ?? "annotations.json");
  });
  report("Annotating…");
  const response = await post("viewer"), docs = await response.json();
  if (turn !== latest) return;
  new Viewer(field("viewer"), docs, Object.fromEntries(formats.map((format) => [format, () => download(format)])));
  report([...new URLSearchParams(response.headers.get("Margent-Notes") ?? "")].map((note) => note.join(": ")).join("; "));
}

const start = reportingErrors(annotate);
field("form").onsubmit = (event) => { event.preventDefault(); start(null); };
field("text").onkeydown = ({ key, ctrlKey, metaKey }) => { if (key === "Enter" && (ctrlKey || metaKey)) start(null); };
field("example").onclick = () => { field("text").value = EXAMPLE; start(null); };
field("pipeline").onchange = () => { if (latest) start(chosenFiles); };
field("key").onchange = reportingErrors(listPipelines);
field("choose").onclick = () => field("files").click();
field("files").onchange = ({ target }) => {
  if (target.files.length) start([...target.files]);
  target.value = ""; // So that the same file can be chosen again.
};
document.ondragover = document.ondragleave = document.ondrop = (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.toggle("dropping", event.type === "dragover");
  if (event.type === "drop") start([...event.dataTransfer.files]);
};
reportingErrors(listPipelines)();
