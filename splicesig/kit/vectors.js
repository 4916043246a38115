// The functions of the scoring program. A value is a number or an array, and a missing one is NaN.
const withNaN = (v) =>
  v === null ? NaN
  : Array.isArray(v) ? v.map(withNaN)
  : typeof v === "object" ? Object.fromEntries(Object.entries(v).map(([key, own]) => [key, withNaN(own)]))
  : v;
const each = (f) => (...values) => {
  const long = values.find(Array.isArray);
  return long ? long.map((_, i) => f(...values.map((v) => (Array.isArray(v) ? v[i] : v)))) : f(...values);
};
const plus = each((a, b) => a + b);
const minus = each((a, b) => a - b);
const times = each((a, b) => a * b);
const over = each((a, b) => a / b);
const to_the = each(Math.pow);
const absolute = each(Math.abs);
const missing_in = each((v) => Number(Number.isNaN(v)));
const above = each((a, b) => Number(a > b));
const where = each((test, yes, no) => (test ? yes : no));
const limited = each((v, limit) => Math.min(Math.max(v, -limit), limit));
const total = (v) => v.reduce((sum, one) => sum + one, 0);
const present = (v) => v.filter((one) => !Number.isNaN(one));
const mean_of = (v) => total(present(v)) / present(v).length;
const take = (v, positions) => positions.map((i) => v[i]);
const row_squares = (columns) => columns.map((column) => times(column, column)).reduce((a, b) => plus(a, b));
const project = (columns, weights) => columns.map((column) => total(times(column, weights)));

function median_of(v) {
  const sorted = present(v).sort((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

function sum_by(v, groups) {
  const sums = [];
  groups.forEach((group, i) => { sums[group] = (sums[group] ?? 0) + v[i]; });
  return sums;
}

function interpolate(v, from, to) {
  const i = from.findIndex((one) => one > v);
  if (i <= 0) return to.at(i);
  return to[i - 1] + ((to[i] - to[i - 1]) * (v - from[i - 1])) / (from[i] - from[i - 1]);
}

// Solves (I + L' diag(weights) L) f = right. That matrix is positive definite, so elimination needs no pivoting.
function solve_factors(columns, weights, right) {
  const rows = columns.map((column, i) => [...project(columns, times(column, weights)).map((v, j) => v + (i === j)), right[i]]);
  rows.forEach((_, i) => {
    rows[i] = over(rows[i], rows[i][i]);
    rows.forEach((row, j) => { if (j !== i) rows[j] = minus(row, times(row[i], rows[i])); });
  });
  return rows.map((row) => row.at(-1));
}
