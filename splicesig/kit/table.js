// Pasted text as samples: features down the first column or along the first row, between any usual separator.
class Refusal extends Error {}

const MOST_CHARACTERS = 20e6;
const TOO_MANY = "There are more values than names for them. Head each sample with its name, and write decimals with a point.";
const MISSING = /^(|na|n\/a|#n\/a|nan|null|none|-|\.)$/i;

function asNumber(text, name) {
  if (MISSING.test(text)) return NaN;
  if (FACTS.is_psi && text.endsWith("%")) throw perCent(name, text);
  const plain = text.replace("\u2212", "-").replace(",", ".");
  if (!/^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(plain)) throw new Refusal(`${name} is "${text}", which is not a number.`);
  return Number(plain);
}

const perCent = (name, text) =>
  new Refusal(`PSI must be a share from 0 to 1, but ${name} is ${text}. If these are per cent, divide them by 100.`);

function split(lines, separator) {
  const outsideQuotes = new RegExp(`${separator}(?=(?:[^"]*"[^"]*")*[^"]*$)`);
  const unquoted = (text) => text.trim().replace(/^"(.*)"$/, "$1").replaceAll('""', '"').trim();
  const cells = (line) => {
    if (separator === " ") return line.trim().split(/[\s=]+/);
    return line.split(line.includes('"') && line.length < 1e5 ? outsideQuotes : separator);
  };
  return lines.map((line) => cells(line).map(unquoted));
}

const numbered = (width) => Array.from({ length: width }, (_, at) => `Sample ${at}`);

// Each sample's name, its text for each input, and the `others`: names with a number that are no input.
function readSamples(text) {
  if (text.length > MOST_CHARACTERS) throw new Refusal("That is over the limit of 20 MB. Keep to the features in inputs.tsv.");
  const lines = text.replace(/^\ufeff/, "").split(/[\r\n]+/).filter((line) => line.trim());
  if (!lines.length) throw new Refusal("Paste the patient's values, or choose a file.");
  const count = (names) => matchInputs(names).filter((input) => input !== undefined).length;
  let rows = [];
  let found = 0;
  let isAcross = false;
  let headerMayBeShort = false;
  for (const separator of ["\t", ";", ",", " "].filter((each) => lines.slice(0, 50).some((line) => line.includes(each)))) {
    // R's write.table leaves the column of its row names unnamed. Under commas, a longer row holds a decimal comma.
    const mayBeShort = separator !== ",";
    const top = split(lines.slice(0, 20), separator);
    const header = top.reduce((best, row) => (count(row) > count(best) ? row : best));
    const down = count(lines.map((line) => split([line.slice(0, 300)], separator)[0][0]));
    if (Math.max(down, count(header)) <= found) continue;
    [found, headerMayBeShort, rows] = [Math.max(down, count(header)), mayBeShort, split(lines, separator)];
    isAcross = down < count(header);
    if (!isAcross) continue;
    const below = rows.slice(top.indexOf(header) + 1).filter((row) => row.some(Boolean));
    const isShort = below[0]?.length === header.length + 1 && (mayBeShort || /^[a-z]/i.test(below[0][0]));
    const names = isShort ? ["", ...header] : header;
    if (below.some((row) => row.findLastIndex(Boolean) >= names.length)) throw new Refusal(TOO_MANY);
    rows = names.map((name, at) => [name, ...below.map((row) => row[at] ?? "")]);
  }
  const inputOf = new Map(matchInputs(rows.map((row) => row[0])).map((input, at) => [rows[at], input]));
  const isInput = (row) => inputOf.get(row) !== undefined;
  const own = rows.filter(isInput);
  if (!own.some((row) => row.length > 1)) throw new Refusal(`None of the signature's features was found with a value. They have names such as ${FACTS.inputs[0]}.`);
  const width = Math.max(2, ...own.map((row) => row.findLastIndex(Boolean) + 1));
  const isHeader = (row) => !isInput(row) && row.length >= width - headerMayBeShort && row.slice(1).some(Boolean);
  const header = rows.slice(0, rows.indexOf(own[0])).find(isHeader) ?? (isAcross ? numbered(width) : []);
  const labels = header.length === width - 1 ? header : header.slice(1);
  if (width > 2 && !labels.length) throw new Refusal(TOO_MANY);
  const others = rows.filter((row) => !isInput(row) && /^[-+.\d]/.test(row[1] ?? "")).map((row) => row[0]);
  const samples = Array.from({ length: width - 1 }, (_, at) => ({ name: labels[at] || `Sample ${at + 1}`, cells: [], others }));
  for (const row of own) {
    if (samples[0].cells[inputOf.get(row)] !== undefined) throw new Refusal(`${row[0]} is given more than once.`);
    samples.forEach((sample, at) => { sample.cells[inputOf.get(row)] = row[at + 1] ?? ""; });
  }
  return samples;
}

function valuesOf(sample, unlogged) {
  return FACTS.inputs.map((name, at) => {
    const text = sample.cells[at] ?? "";
    const value = asNumber(text, name);
    if (FACTS.is_psi && value === -1) return NaN; // As SUPPA writes it.
    if (FACTS.is_psi && (value < -1e-6 || value > 1 + 1e-6)) throw perCent(name, text);
    if (unlogged && value < 0) throw new Refusal(`${name} is ${text}, so these values are logged already.`);
    return unlogged ? Math.log2(value + 1) : value;
  });
}
