// One kernel in depth, as `spillway show` gives it.
const summaryMetrics = ["time_us", "registers", "spill_store_bytes", "spill_load_bytes", "loop_spill_instructions", "stack_bytes", "shared_bytes", "occupancy"];

function tableOf(className, headings, rows) {
  const head = element("tr", "", ...headings.map((heading) => element("th", "", heading)));
  return element("div", "wide", element("table", className, head, ...rows));
}

function figureCell(tag, entry, metric) {
  const alarming = figureOf(entry, metric) && data.metrics[metric].name.includes("spill");
  return element(tag, alarming ? "number bad" : "number", figureText(entry, metric));
}

// A row for each entry, which `pick` shows when it is clicked.
function listEntries(kernel, chosen, pick) {
  const metrics = summaryMetrics.map(metricIndex).filter((metric) => kernel[ENTRIES].some((entry) => figureOf(entry, metric) !== null));
  const rows = kernel[ENTRIES].map((entry) => {
    const button = element("button", changeOf(entry)?.kind ?? "", archs[entry[ARCH]]);
    const row = element("tr", entry === chosen ? "chosen" : "", element("td", "", button), ...metrics.map((metric) => figureCell("td", entry, metric)));
    row.onclick = () => pick(entry);
    return row;
  });
  return tableOf("entries", ["arch", ...metrics.map((metric) => data.metrics[metric].heading)], rows);
}

function describeChange(change) {
  const style = { worse: "bad", better: "good" }[change?.kind] ?? "strong";
  return change ? [element("p", "", element("span", style, change.kind), " ", change.description)] : [];
}

function describeLimits(entry) {
  const { curve, sentences } = launchOf(entry);
  const registers = figureOf(entry, metricIndex("registers"));
  return [
    element("h4", "", `What limits it on ${archs[entry[ARCH]]}`),
    ...sentences.map((sentence) => prose("", sentence)),
    ...(curve ? [plot(curve, registers, changeOf(entry)?.registers ?? -1)] : []),
  ];
}

function listLines({ lines, linesLeftOut }) {
  if (!lines.length) return [];
  const accesses = (stores, loads) => element("td", "number warn", stores || loads ? `${stores}/${loads}` : "");
  const rows = lines.map(([place, chain, depth, isLoop, ...counts]) =>
    element("tr", "",
      element("td", "code", textOf(place), ...(chain ? [element("div", "faint", `inlined from ${textOf(chain)}`)] : [])),
      element("td", "number", `${isLoop ? "loop " : ""}${depth < 0 ? "?" : depth}`),
      accesses(counts[0], counts[1]),
      accesses(counts[2], counts[3])));
  return [
    element("h4", "", "Loops and local memory, in instructions"),
    tableOf("lines", ["line", "depth", "spill st/ld", "local st/ld"], rows),
    ...(linesLeftOut ? [prose("faint", `\`spillway show --all\` lists ${linesLeftOut} lighter lines too.`)] : []),
  ];
}

function listAdvice(kernel, entry, { advice, callees }) {
  const cause = entry[SPILLS] && kernel[CAUSE] ? [`Of its template's instances, ${textOf(kernel[CAUSE])}.`] : [];
  const sentences = [...advice.map((sentence) => sentence.replace(" -k `", ` -k ${idOf(kernel)}\``)), ...cause].map((sentence) => prose("", sentence));
  return sentences.length ? [element("h4", "", "What to try"), ...sentences, ...callees.map((callee) => element("p", "code", callee))] : [];
}

function listFigures(entry) {
  const pairs = data.metrics.map((metric, index) => {
    const pair = element("div", "", element("dt", "faint", metric.name), figureCell("dd", entry, index));
    pair.title = metric.meaning;
    return pair;
  });
  return [element("h4", "", "Every figure"), element("dl", "", ...pairs)];
}

function showDetail(kernel, entry, pick) {
  const detail = byId("detail");
  if (!kernel) {
    detail.replaceChildren(element("p", "faint", "No kernel matches."));
    return;
  }
  const code = codeOf(entry);
  const place = [archs[entry[ARCH]], textOf(kernel[PLACE]), `id ${idOf(kernel)}`, textOf(entry[NOTE])];
  detail.replaceChildren(
    element("h3", "code", kernel[NAME]),
    element("p", "faint", place.filter(Boolean).join(" · ")),
    ...describeChange(changeOf(entry)),
    listEntries(kernel, entry, pick),
    ...listAdvice(kernel, entry, code),
    ...listLines(code),
    ...describeLimits(entry),
    ...listFigures(entry),
  );
}

