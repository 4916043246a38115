# The activity of regulators, read from their targets. Needs `transform: {network: FILE}`.
filter: {method: variable, min_present: 0.9}
transform: {method: regulon, min_targets: 5}
screen: {method: cox, p: 0.05}
select: {method: variable-hunting, repeats: 100}
fit: {method: cox}
cutoff: {method: median}

resampling: {permutations: 0, repeats: 1}
