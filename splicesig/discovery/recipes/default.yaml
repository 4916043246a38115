# A ridge regression on every feature, distilled into at most 200 and shrunk until the score is calibrated.
filter: {method: variable, min_present: 0.9, min_cohorts: 1, min_sd: 0.02}
screen: {method: cox}
select: {method: distilled-ridge, features: 200}
fit: {method: shrunk}
cutoff: {method: median}
needs_covariates: false

resampling: {permutations: 200, repeats: 5}
