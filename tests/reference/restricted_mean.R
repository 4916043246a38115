# Writes restricted_mean.json from simulated patients. Needs survival and jsonlite; run from this folder.
library(survival)
set.seed(1)

n <- 160
stratum <- rbinom(n, 1, 0.4)
high <- rbinom(n, 1, 0.3 + 0.4 * stratum)
death <- rexp(n, 0.15 * exp(0.7 * high + 0.6 * stratum))
loss <- runif(n, 0, 12)
time <- round(pmin(death, loss), 1)  # with ties, also at 0 and at the horizon
event <- as.integer(death <= loss)

means <- function(keep) {
  table <- summary(survfit(Surv(time, event) ~ high, subset = keep), rmean = 3)$table
  list(n = table[, "records"], mean = table[, "rmean"], se = table[, "se(rmean)"])
}

answers <- list(survival = format(packageVersion("survival")), time = time, event = event, high = high,
                stratum = stratum, all = means(rep(TRUE, n)), strata = lapply(0:1, function(s) means(stratum == s)))
writeLines(jsonlite::toJSON(answers, digits = 12, auto_unbox = TRUE), "restricted_mean.json")
