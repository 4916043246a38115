# Simulates the study's files, reads them back and writes answers.json: Rscript answers.R, in this folder.
suppressMessages({library(survival); library(splines); library(cmprsk); library(riskRegression); library(prodlim); library(jsonlite)})
set.seed(24)
weights <- data.frame(feature = c("A", "B"), coefficient = c(2.0137, -0.9871))
save <- function(table, file) write.table(table, file, sep = "\t", quote = FALSE, row.names = FALSE, na = "")
save(weights, "weights.tsv")

# Age has a U-shaped effect, stage I has no events, a fifth of the stages are unknown, and the score follows histology.
simulate <- function(name, has_strata, death_rate, n = 200) {
  histology <- sample(c("ductal", "lobular", "medullary"), n, TRUE)
  psi <- rbind(A = plogis(rnorm(n) + (histology == "ductal")), B = plogis(rnorm(n)))
  age <- round(runif(n, 30, 85))
  stage <- sample(c("I", "II", "III"), n, TRUE, c(0.1, 0.5, 0.4))
  score <- drop(weights$coefficient %*% psi)
  rate <- 0.01 * exp(score + (histology == "ductal") + ((age - 57) / 25)^2) * (stage != "I")
  times <- cbind(relapsed = rexp(n) / rate, died = rexp(n) / (death_rate * exp(score)), alive = runif(n, 10, 90))
  clinical <- data.frame(id = sprintf("%s%03d", name, 1:n), months = round(apply(times, 1, min), 5),
                         status = colnames(times)[max.col(-times, "first")], age, stage = ifelse(runif(n) < 0.2, NA, stage))
  if (has_strata) clinical$histology <- histology
  save(clinical, paste0(name, ".tsv"))
  colnames(psi) <- clinical$id
  save(data.frame(event = rownames(psi), round(psi, 4)), paste0(name, ".psi.tsv"))
}
simulate("mixed", TRUE, 0); simulate("frail", FALSE, 0.01); simulate("both", TRUE, 0.01)

read <- function(name) {
  d <- read.delim(paste0(name, ".tsv"), na.strings = "")
  psi <- as.matrix(read.delim(paste0(name, ".psi.tsv"), row.names = 1))
  d$score <- drop(weights$coefficient %*% psi[weights$feature, d$id])
  d$cause <- match(d$status, c("alive", "relapsed", "died")) - 1
  transform(d, z = score / sd(score), high = score > 0.5, years = months / 12)
}
complete <- function(d) transform(d[!is.na(d$stage), ], z = score / sd(score), stage = relevel(factor(stage), "II"))
ratio <- function(fit) list(value = unname(exp(coef(fit)[1])), std_error = sqrt(vcov(fit)[1, 1]))
crr_ratio <- function(d, x) { fit <- crr(d$years, d$cause, x, gtol = 1e-12, maxiter = 100)
  list(value = unname(exp(fit$coef[1])), std_error = sqrt(fit$var[1, 1])) }
expanded <- function(d) finegray(Surv(years, factor(cause)) ~ ., d, etype = "1", na.action = na.pass)
subdistribution <- Surv(fgstart, fgstop, fgstatus) ~ z
quietly <- suppressWarnings  # The coefficient of stage I is infinite.

mixed <- read("mixed"); frail <- read("frail"); both <- read("both")
frail_complete <- complete(frail)
design <- model.matrix(~ z + bs(age, df = 5) + stage, frail_complete)[, -1]
write_json(list(
  versions = sapply(c("survival", "cmprsk", "riskRegression"), function(p) format(packageVersion(p)), simplify = FALSE),
  mixed = list(
    hazard_ratio_per_sd = ratio(coxph(Surv(years, cause) ~ z + strata(histology), mixed)),
    hazard_ratio = ratio(coxph(Surv(years, cause) ~ high + strata(histology), mixed)),
    logrank_p = list(value = survdiff(Surv(years, cause) ~ high + strata(histology), mixed)$pvalue),
    c_index = list(value = unname(concordance(Surv(years, cause) ~ z + strata(histology), mixed, reverse = TRUE)$concordance)),
    adjusted = ratio(quietly(coxph(Surv(years, cause) ~ z + bs(age, df = 5) + stage + strata(histology), complete(mixed))))),
  frail = list(
    hazard_ratio_per_sd = crr_ratio(frail, frail$z),
    hazard_ratio = crr_ratio(frail, frail$high * 1),
    cause_specific_hazard_ratio_per_sd = ratio(coxph(Surv(years, cause == 1) ~ z, frail)),
    logrank_p = list(value = cuminc(frail$years, frail$cause, frail$high)$Tests[1, "pv"]),
    c_index = list(value = unname(concordance(subdistribution, expanded(frail), weights = fgwt, reverse = TRUE)$concordance)),
    auc = with(Score(list(frail$z), Hist(years, cause) ~ 1, frail, times = 3, cause = 1, metrics = "auc",
                     null.model = FALSE)$AUC$score, list(value = AUC, std_error = se)),
    adjusted = crr_ratio(frail_complete, design)),
  both = list(
    hazard_ratio_per_sd = ratio(coxph(update(subdistribution, ~ . + strata(histology)), expanded(both), weights = fgwt))["value"],
    logrank_p = list(value = cuminc(both$years, both$cause, both$high, both$histology)$Tests[1, "pv"]),
    c_index = list(value = unname(concordance(update(subdistribution, ~ . + strata(histology)), expanded(both),
                                              weights = fgwt, reverse = TRUE)$concordance)))
), "answers.json", auto_unbox = TRUE, digits = 10, pretty = TRUE)
