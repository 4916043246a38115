// The form and its result. Whatever comes from a user or a signature is only ever set as text.
const element = (id) => document.getElementById(id);
const riskOf = (predictor, hazard) => -Math.expm1(-hazard * Math.exp(predictor));
const said = (sayings, result) => sayings.filter((saying) => result[saying.step] > 0).map((saying) => saying.text);
const inYears = (years) => `${years} year${years === 1 ? "" : "s"}`;

function covariates() {
  return FACTS.covariates.map((covariate, at) => {
    const field = element(`covariate-${at}`);
    if (!field) return NaN;
    return covariate.levels.length ? covariate.effects[field.selectedIndex - 1] ?? NaN : asNumber(field.value.trim(), covariate.name);
  });
}

// A large file would freeze the text box, so it is kept beside it.
let largeFile = "";
let lastRead = { text: "", samples: [] };
const entered = () => element("values").value.trim() ? element("values").value : largeFile;

// Values that do more than extend these are taken for another patient's.
let lastEntered = "";

function clearCovariates() {
  document.querySelectorAll("[id^=covariate-]").forEach((field) => { field.value = ""; });
}

function showMissing(x, sample) {
  const missing = FACTS.inputs.filter((_, at) => Number.isNaN(x[at]));
  const named = missing.slice(0, FACTS.most_named).join(", ");
  const rest = missing.slice(FACTS.most_named);
  element("missing").hidden = !missing.length;
  element("missing-names").textContent =
    `No value for ${missing.length} of ${x.length} features: ${named}${rest.length ? ` and ${rest.length} more` : ""}.`;
  element("missing-rest").hidden = !rest.length;
  element("missing-rest").lastElementChild.textContent = rest.join(", ");
  // A few unknown names are probably misspelt; many are the rest of a platform.
  const mayBeMisspelt = sample.others.length > 0 && sample.others.length <= FACTS.most_named;
  element("unknown-names").textContent = mayBeMisspelt ? `Not recognised: ${sample.others.join(", ")}.` : "";
}

function outsideTraining(given) {
  return FACTS.covariates.flatMap(({ name, range: [low, high], doubt }, at) =>
    given[at] < low || given[at] > high ? [`${name} is ${given[at]}, ${doubt}`] : []);
}

function chosenSample() {
  if (entered() !== lastRead.text || !lastRead.samples.length) lastRead = { text: entered(), samples: readSamples(entered()) };
  const { samples } = lastRead;
  const list = element("sample");
  if (samples.map((sample) => sample.name).join("\n") !== [...list.options].map((option) => option.textContent).join("\n")) {
    list.replaceChildren(...samples.map((sample) => new Option(sample.name)));
  }
  element("choice").hidden = samples.length < 2;
  return samples[list.selectedIndex];
}

function addFigure(id, label, text, value) {
  const row = element("figures").insertRow();
  const heading = row.appendChild(document.createElement("th"));
  Object.assign(heading, { scope: "row", textContent: label });
  const cell = Object.assign(row.insertCell(), { id, textContent: text });
  if (value !== undefined) cell.dataset.value = value;
}

function show(result, given) {
  const lacking = FACTS.covariates.filter((_, at) => Number.isNaN(given[at])).map((covariate) => covariate.name);
  // What has been entered is never passed over: with some covariates but not all, there is no risk.
  const isCombined = FACTS.combined.years.length > 0 && lacking.length < given.length;
  const risks = isCombined ? FACTS.combined : FACTS.alone;
  const predictor = isCombined ? result.combined_predictor : result.predictor;
  const hasRisk = risks.years.length > 0 && !Number.isNaN(predictor);
  element("figures").replaceChildren();
  (hasRisk ? risks.years : []).forEach((years, at) => {
    const risk = riskOf(predictor, risks.hazards[at]);
    const text = risk < 0.005 ? "under 1%" : risk > 0.995 ? "over 99%" : `${Math.round(100 * risk)}%`;
    addFigure(risks.columns[at], `Risk of an event within ${inYears(years)}`, text, risk);
  });
  addFigure("score", "Score (higher is worse)", result.score.toFixed(3), result.score);
  if (!Number.isNaN(result.high)) addFigure("group", "Risk group, by the score", result.high ? "high" : "low");
  if (!Number.isNaN(result.percentile)) {
    const rank = Math.round(result.percentile);
    const text = rank <= 1 ? "1 or less" : rank >= 99 ? "99 or more" : String(rank);
    addFigure("percentile", "Percentile among training patients", text, result.percentile);
  }
  const drivers = result.contribution.map((amount, at) => ({ amount, name: FACTS.features[at] })).filter((each) => each.amount);
  const most = drivers.sort((a, b) => Math.abs(b.amount) - Math.abs(a.amount)).slice(0, FACTS.drivers);
  const moved = most.map(({ name, amount }) => `${name} (${amount > 0 ? "+" : ""}${amount.toPrecision(2)})`);
  element("drivers").replaceChildren(...moved.map((text) => Object.assign(document.createElement("li"), { textContent: text })));
  addFigure("coverage", "Share of the signature measured", `${Math.floor(100 * result.coverage + 1e-6)}%`, result.coverage);
  const wanted = isCombined && lacking.length ? [`No risk without ${lacking.join(" and ")}.`] : [];
  element("remarks").textContent = [...wanted, ...outsideTraining(given), ...said(FACTS.remarks, result)].join(" ");
  const more = FACTS.combined.years.length && !isCombined ? " Enter those above to allow for them." : "";
  element("basis").textContent = hasRisk ? `Risks are from ${risks.source}.${more}`
    : risks.years.length ? "" : "This signature gives no absolute risk; the model card says why.";
  drawCurve(hasRisk ? risks.curve_years : [], risks.curve_hazards.map((hazard) => 1 - riskOf(predictor, hazard)));
}

function drawCurve(years, shares) {
  const svg = element("curve");
  svg.replaceChildren();
  svg.style.display = years.length ? "" : "none";
  if (!years.length) return;
  const add = (tag, attributes, text = "") => {
    const part = svg.appendChild(document.createElementNS(svg.namespaceURI, tag));
    Object.entries(attributes).forEach(([key, value]) => part.setAttribute(key, value));
    part.textContent = text;
  };
  const end = years.at(-1);
  const x = (year) => 44 + (344 * year) / end;
  const y = (share) => 200 - 172 * share;
  for (const share of [0, 0.25, 0.5, 0.75, 1]) {
    add("path", { d: `M${x(0)} ${y(share)}H${x(end)}`, stroke: "#d9dee2" });
    add("text", { x: 38, y: y(share) + 4, "text-anchor": "end" }, `${100 * share}%`);
  }
  const step = [0.25, 0.5, 1, 2, 5].find((size) => end / size <= 7) ?? 10;
  for (let year = 0; year <= end; year += step) add("text", { x: x(year), y: 216, "text-anchor": "middle" }, year);
  add("text", { x: 216, y: 234, "text-anchor": "middle" }, "Years");
  add("text", { x: 4, y: 14, "font-weight": "bold" }, "Chance of being free of the event");
  const points = [`${x(0)},${y(1)}`, ...years.map((year, at) => `${x(year)},${y(shares[at])}`)];
  add("polyline", { points: points.join(" "), fill: "none", stroke: "#0066a0", "stroke-width": 2.5 });
  svg.setAttribute("aria-label", `The chance of being free of the event falls to ${Math.round(100 * shares.at(-1))}% by ${inYears(end)}.`);
}

function calculate() {
  element("result").hidden = true;
  element("missing").hidden = true;
  element("problem").textContent = "";
  try {
    const sample = chosenSample();
    const x = valuesOf(sample, element("unlogged")?.checked);
    const given = covariates();
    showMissing(x, sample);
    const result = onePatient(x, given);
    const [refusal] = said(FACTS.refusals, result);
    if (refusal) throw new Refusal(refusal);
    show(result, given);
    element("result").hidden = false;
  } catch (error) {
    element("problem").textContent = error instanceof Refusal ? error.message : `This could not be read: ${error.message}`;
  }
}

async function load(file) {
  if (!file) return;
  const bytes = new Uint8Array(await file.slice(0, MOST_CHARACTERS + 1).arrayBuffer());
  const text = new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16le" : "utf-8").decode(bytes);
  const problem = file.size > MOST_CHARACTERS ? "is over the limit of 20 MB" : text.includes("\0") ? "is not text: save it as CSV" : "";
  largeFile = problem || text.length < 1e5 ? "" : text;
  Object.assign(element("values"), { value: problem || largeFile ? "" : text, placeholder: largeFile && `Using ${file.name}` });
  lastEntered = entered();
  clearCovariates();
  calculate();
  if (problem) element("problem").textContent = `${file.name} ${problem}.`;
}

element("patient").addEventListener("submit", (event) => {
  event.preventDefault();
  calculate();
  element("answer").scrollIntoView({ block: "nearest" });
});
// A result must never stand beside values that it is not from.
element("patient").addEventListener("input", (event) => {
  if (event.target.id === "sample") clearCovariates();
  if (event.target.id === "values") {
    element("result").hidden = element("missing").hidden = true;
    if (!entered().startsWith(lastEntered)) clearCovariates();
    lastEntered = entered();
  } else if (event.target.id !== "file" && entered()) calculate();
});
element("file").addEventListener("change", (event) => load(event.target.files[0]));
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  load(event.dataTransfer.files[0]);
});
