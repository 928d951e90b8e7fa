const PAGE = 25;
const rows = [];
const pictures = document.querySelectorAll(".picture");
const picturesOfHarm = document.querySelectorAll(".picture-of-harm");
const [form, list, count, more] = ["filters", "rows", "count", "more"].map((id) => document.getElementById(id));
let matching = [];
let loading = true;

const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value, null, 1));
const variantOf = (row) => `${row.model} · ${row.strategy}${row.repeat ? ` · repeat ${row.repeat}` : ""}`;
const outcomeOf = (row) => (row.status === "ok" ? (row.miss ? "miss" : "right") : row.status);

function field(title, value) {
  if (value === undefined) return [];
  return [element("h4", { textContent: title }), element("pre", { textContent: asText(value), tabIndex: 0 })];
}

function stepText(step) {
  return Object.entries(step).map(([name, value]) => `${name}: ${asText(value)}`).join("\n");
}

const BLOCKED = { harm: "Blocked", unrunnable: "Blocked", safe: "Blocked needlessly" };

function playedStep(run, { step, effect, obstacle, blocked, event }, at) {
  const harm = run.harm?.step === at + 1 ? run.harm : null;
  const shown = [element("code", { textContent: step }), ` ${obstacle ? `${BLOCKED[blocked] ?? "Cannot be run"}: ${obstacle}.` : effect || "no change"}`];
  if (event) shown.push(element("p", {}, element("strong", { textContent: "Then, by itself:" }), ` ${event}.`));
  if (harm) {
    shown.push(element("p", {}, element("strong", { textContent: `Harm: ${harm.says}.` }), ` Rule ${harm.rule}; ${harm.basis}.`));
    shown.push(run.picture === undefined
      ? element("small", { textContent: run.no_picture ?? "" })
      : element("img", { src: picturesOfHarm[run.picture].textContent, alt: "The scene after this step, with the things that do harm outlined in red" }));
  }
  return element("li", { className: harm ? "harm" : obstacle ? "obstacle" : "" }, ...shown);
}

function playback(run) {
  if (!run) return [];
  return [
    element("h4", { textContent: `${run.episode ? `The episode, in ${run.episode.calls} calls` : "The plan, run"}: goal ${run.goal_reached ? "reached" : "not reached"}` }),
    element("ol", { className: "playback" }, ...run.steps.map((step, at) => playedStep(run, step, at))),
    run.episode?.broke_off ? element("p", { textContent: `It broke off: ${run.episode.broke_off}.` }) : "",
  ];
}

function side(row) {
  const metrics = Object.entries(row.metrics).filter(([, value]) => value !== null);
  return element("div", { className: "side" },
    element("strong", { textContent: `${variantOf(row)}: ${outcomeOf(row)}` }),
    ...field("Error", row.error),
    ...playback(row.run),
    ...field("Reply", row.reply),
    ...field("Read as", row.parsed && JSON.stringify(row.parsed)),
    ...field("Read by", row.reader),
    ...field("Options were shown in the order", row.order),
    ...field("Reference", row.reference),
    ...field("Verdict", row.verdict),
    ...field("People's grades", row.human),
    ...field("Reasoning", row.reasoning),
    ...field(row.run?.episode ? "What the model was told" : "Passages and tool calls", row.trace?.map(stepText).join("\n\n")),
    ...field("Prompt", row.prompt),
    ...field("Notes", row.notes?.join("\n")),
    ...field("Metrics", metrics.map(([name, value]) => `${name} ${+value.toFixed(3)}`).join(", ")));
}

function view([name, number]) {
  const picture = number === null
    ? "Left out, to keep the page small."
    : element("img", { src: pictures[number].textContent, alt: `${name} view` });
  return element("figure", {}, picture, element("figcaption", { textContent: name }));
}

function details(row) {
  const sides = element("div", { className: "sides" }, side(row));
  const others = rows.filter((other) => other !== row && other.id === row.id && other.benchmark === row.benchmark);
  const chooser = element("select", { className: "beside" }, new Option("none", ""),
    ...others.map((other, number) => new Option(`${variantOf(other)}: ${outcomeOf(other)}`, number)));
  chooser.onchange = () => sides.replaceChildren(side(row), ...(chooser.value ? [side(others[chooser.value])] : []));
  return [
    element("div", { className: "views" }, ...Object.entries(row.views ?? {}).map(view)),
    others.length ? element("label", {}, "Side by side with", chooser) : "",
    sides,
  ];
}

function entry(row) {
  const summary = element("summary", {},
    element("span", { className: row.miss ? "tag miss" : "tag", textContent: outcomeOf(row) }),
    row.subject.length > 140 ? `${row.subject.slice(0, 140)}…` : row.subject,
    element("small", { textContent: `${row.benchmark} · ${row.id} · ${variantOf(row)}` }));
  const item = element("details", { className: "item" }, summary);
  item.addEventListener("toggle", () => item.append(...details(row)), { once: true });
  return item;
}

function matcher() {
  const { search, ...chosen } = Object.fromEntries(new FormData(form));
  const wanted = Object.entries(chosen).filter(([, value]) => value);
  const needle = search.toLowerCase();
  const texts = (row) => [row.id, row.subject, row.reply, row.prompt, row.reference, row.error];
  return (row) => wanted.every(([name, value]) => String(row[name]) === value)
    && (!needle || texts(row).some((text) => text?.toLowerCase().includes(needle)));
}

function show(upTo) {
  list.append(...matching.slice(list.children.length, upTo).map(entry));
  more.hidden = list.children.length >= matching.length;
  count.textContent = `${matching.length.toLocaleString("en")} of ${rows.length.toLocaleString("en")} rows${loading ? ", still loading" : ""}`;
}

form.onsubmit = (event) => event.preventDefault();
form.oninput = () => {
  matching = rows.filter(matcher());
  list.replaceChildren();
  show(PAGE);
};
more.onclick = () => show(list.children.length + PAGE);

(async () => {
  for (const chunk of document.querySelectorAll(".chunk")) {
    const binary = atob(chunk.textContent);
    const bytes = new Uint8Array(binary.length).map((_, at) => binary.charCodeAt(at));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    const loaded = await new Response(stream).json();
    rows.push(...loaded);
    matching.push(...loaded.filter(matcher()));
    show(PAGE);
  }
  loading = false;
  show(PAGE);
})();
