# A published list of genes, each weighted by its z in the training patients. `genes` with `weights: training` runs it.
filter: {method: variable, min_present: 0.9, min_cohorts: 1}
select: {method: gene-list}
fit: {method: shrunk}
cutoff: {method: median}
needs_covariates: false

resampling: {permutations: 200, repeats: 5}
