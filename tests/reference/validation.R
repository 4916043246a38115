# Writes validation_patients.tsv and validation.json: Rscript validation.R, in this folder.
suppressMessages({library(survival); library(pec); library(metafor); library(cmprsk); library(jsonlite)})
set.seed(20)
n <- 160
d <- data.frame(age = round(rnorm(n, 65, 9)), stage = sample(c("I", "II", "III"), n, TRUE),
                marker = sample(c("MSI", "MSS"), n, TRUE, c(0.3, 0.7)), batch = sample(c("a", "b", "c"), n, TRUE))
d$score <- round(rnorm(n) + 0.4 * (d$stage == "III"), 1)
d$other <- round(0.5 * d$score + rnorm(n), 2)
to_event <- rexp(n, 0.15 * exp(0.6 * d$score + 0.03 * (d$age - 65) + 0.5 * (d$stage == "III")))
to_rival <- rexp(n, 0.05)
first <- pmin(to_event, to_rival, runif(n, 0, 9))
d$time_years <- round(first, 1) + 0.05  # ties of every kind
d$event <- as.integer(first == to_event)
d$competing <- as.integer(first == to_rival)
write.table(d, "validation_patients.tsv", sep = "\t", quote = FALSE, row.names = FALSE)

y <- Surv(d$time_years, d$event)
d$z <- d$score / sd(d$score)
horizons <- c(1, 3.05, 5)
c_of <- function(fit) list(value = unname(fit$concordance), std_error = sqrt(fit$var))
as_terms <- function(s) list(hazard_ratio = unname(s[, 2]), std_error = unname(s[, 3]), p_value = unname(s[, 5]))
terms_of <- function(fit) as_terms(coef(summary(fit)))
# With age, these span a spline of five degrees of freedom. They are uncorrelated with age, which keeps the mean slope.
bends <- resid(lm(splines::bs(age, df = 5)[, -5] ~ age, d))
pair <- concordance(coxph(y ~ score, d), coxph(y ~ other, d))
risk <- 1 - exp(-outer(exp(0.5 * d$score), 0.15 * horizons))
brier <- pec(list(m = cbind(1, 1 - risk)), Surv(time_years, event) ~ 1, data = d, times = horizons,
             exact = FALSE, cens.model = "marginal", reference = FALSE, verbose = FALSE)
d$cause <- d$event + 2 * d$competing
rival <- riskRegression::Score(list(m = risk), Hist(time_years, cause) ~ 1, data = d, times = horizons, cause = 1,
                               metrics = "brier", null.model = FALSE, cens.model = "km")$Brier$score
# timeROC's cases have an event strictly before the horizon, so these horizons avoid observed times.
scored <- riskRegression::Score(list(m = risk), Hist(time_years, event) ~ 1, data = d, times = c(1, 3, 5),
                                null.model = FALSE, cens.model = "km")
km <- summary(survfit(y ~ 1, conf.type = "log-log"), times = horizons)
incidence <- timepoints(cuminc(d$time_years, d$cause), horizons)
pooled <- function(y, se) { m <- rma(y, sei = se, control = list(threshold = 1e-10))
  list(effects = y, std_errors = se, value = m$b[1], std_error = m$se, tau2 = m$tau2, i2 = m$I2 / 100,
       heterogeneity_p = m$QEp, weights = unname(weights(m)) / 100) }

# The models with and without the score, locked on the first 100 patients and measured on the rest.
train <- d[1:100, ]; test <- d[101:n, ]
locked <- lapply(list(clinical = Surv(time_years, event) ~ age + stage, combined = Surv(time_years, event) ~ age + stage + score),
                 coxph, data = train, model = TRUE)
gain <- concordance(locked$combined, locked$clinical, newdata = test)
risk_by_3 <- sapply(locked, function(fit) 1 - c(summary(survfit(fit, newdata = test), times = 3)$surv), simplify = FALSE)
contrast <- riskRegression::Score(risk_by_3, Hist(time_years, event) ~ 1, data = test, times = 3, null.model = FALSE,
                                  cens.model = "km")

write_json(list(
  versions = sapply(c("survival", "pec", "riskRegression", "metafor", "cmprsk"), function(p) format(packageVersion(p)), simplify = FALSE),
  horizons = horizons,
  harrell = c_of(concordance(y ~ score, d, reverse = TRUE)),
  uno = c_of(concordance(y ~ score, d, reverse = TRUE, timewt = "n/G2")),
  stratified_c = unname(concordance(y ~ score + strata(batch), d, reverse = TRUE)$concordance),
  paired = list(value = sum(c(1, -1) * coef(pair)), std_error = sqrt(drop(c(1, -1) %*% vcov(pair) %*% c(1, -1)))),
  brier = brier$AppErr$m[-1], brier_std_error = scored$Brier$score$se, competing_brier = rival$Brier,
  auc = list(value = scored$AUC$score$AUC, std_error = scored$AUC$score$se),
  kaplan_meier = list(survival = km$surv, std_error = km$std.err, low = km$lower, high = km$upper, at_risk = km$n.risk),
  incidence = list(risk = unname(incidence$est[1, ]), std_error = unname(sqrt(incidence$var[1, ]))),
  logrank_p = survdiff(y ~ I(score > 0), d)$pvalue,
  hazard_ratio = terms_of(coxph(y ~ I(score > 0), d)),
  adjusted = head(coef(summary(coxph(y ~ z + age + stage + bends, d))), 4) |> as_terms(),
  beside_marker = head(coef(summary(coxph(y ~ z + age + stage + marker + bends, d))), 5) |> as_terms(),
  locked = list(coefficients = unname(coef(locked$combined)) * c(1, 1, 1, sd(train$score)), risk_by_3 = risk_by_3$combined,
                c_index = list(difference = sum(c(1, -1) * coef(gain)), std_error = sqrt(drop(c(1, -1) %*% vcov(gain) %*% c(1, -1)))),
                auc = list(difference = contrast$AUC$contrasts$delta.AUC, std_error = contrast$AUC$contrasts$se),
                brier = list(difference = contrast$Brier$contrasts$delta.Brier, std_error = contrast$Brier$contrasts$se)),
  by_batch = terms_of(coxph(y ~ z + strata(batch), d)),
  interaction_p = anova(coxph(y ~ z + strata(stage), d), coxph(y ~ z:stage + strata(stage), d))[2, 4],
  wilcoxon_p = wilcox.test(score ~ marker, d, exact = FALSE)$p.value,
  kruskal_p = kruskal.test(score ~ stage, d)$p.value,
  meta = list(pooled(c(0.2, 0.9, 0.45, -0.1, 0.6), c(0.15, 0.3, 0.1, 0.25, 0.2)),
              pooled(c(0.61, 0.63, 0.6), c(0.03, 0.05, 0.04)), pooled(c(0.55, 0.72), c(0.03, 0.04)))
), "validation.json", auto_unbox = TRUE, digits = 10, pretty = TRUE)
