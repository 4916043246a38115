// Which input each given name stands for, by the spellings that splicesig wrote into the page.
const EXACT = new Map(FACTS.inputs.map((name, at) => [name, at]));
const SPELLINGS = FACTS.spellings.map(({ patterns, replacements, keys, inputs }) => ({
  rules: patterns.map((pattern, at) => [new RegExp(pattern, "g"), replacements[at].replaceAll("\\", "$")]),
  inputOf: new Map(keys.map((key, at) => [key, inputs[at]])),
}));

// The position of each name's input, or undefined. Another spelling counts only where one name meets one input.
function matchInputs(names) {
  const matched = names.map((name) => EXACT.get(name));
  const taken = new Set(matched.filter((input) => input !== undefined));
  for (const { rules, inputOf } of SPELLINGS) {
    if (taken.size === EXACT.size) break;
    const claims = new Map();
    names.forEach((name, at) => {
      if (matched[at] !== undefined) return;
      const input = inputOf.get(rules.reduce((text, rule) => text.replace(...rule), name.toUpperCase()));
      if (input !== undefined && !taken.has(input)) claims.set(input, claims.has(input) ? undefined : at);
    });
    for (const [input, at] of claims) {
      if (at === undefined) continue;
      matched[at] = input;
      taken.add(input);
    }
  }
  return matched;
}
