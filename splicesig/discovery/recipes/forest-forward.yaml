# Events that both a Cox model and a survival forest find, then robust forward selection.
filter: {method: variable, min_present: 0.7, impute: {neighbours: 10}, min_sd: 0.1, min_mean: 0.05}
screen: {method: cox-forest, p: 0.05}
# Without a limit, a small cohort's AIC goes on falling by overfitting, and each step costs more than the last.
select: {method: robust-forward, holdout: 0.25, repeats: 100, max_features: 30, max_vif: null, keep_p: null}
fit: {method: cox}
cutoff: {method: median}

expression:
  filter: {min_sd: 0.25, min_mean: null}

resampling: {permutations: 0, repeats: 1}
