# Writes the files in this folder, from invented data. Run it here: Rscript make.R
ids <- c("P1", "P2", "P3")
latin <- iconv("M\u00fcller", "UTF-8", "latin1")
clinical <- data.frame(
  days = c(400L, NA, 100000L), event = c(TRUE, FALSE, NA), age = c(61.25, NA, 70),
  stage = factor(c("II", NA, "I"), c("II", "I", "IV"), ordered = TRUE),
  seen = as.Date(c("2020-02-29", NA, "1969-12-31")),
  at = as.POSIXct(c("2020-02-29 00:00:00", NA, "2021-07-01 00:00:00"), tz = "Asia/Shanghai"),
  name = c(latin, NA, "\u7537"), number = 1:3, code = as.character(7:9),
  row.names = ids
)
clinical$treatments <- list("surgery", c("surgery", "drug"), character())
genes <- matrix(c(1.5, 2, NA, 4, 5, 6.25), 2, dimnames = list(c("TP53", "MYC"), ids))
counts <- matrix(c(1L, 2L, NA, 4L, 5L, 6L), 2, dimnames = dimnames(genes))
cohort <- function(shift) data.frame(ID = ids, OS.time = c(400, 800, 900), OS = c(1, 0, 1), t(genes) + shift)
cohorts <- list(Dataset1 = cohort(0), Dataset2 = cohort(1))
model <- function(x) stop("never run")

saveRDS(clinical, "clinical.Rds")
saveRDS(clinical, "clinical-ascii.Rds", ascii = TRUE)
saveRDS(clinical, "clinical-v2.Rds", version = 2, compress = "bzip2")
saveRDS(genes, "genes.rds", compress = "xz")
saveRDS(counts, "counts.rds", compress = FALSE)
saveRDS(data.frame(gene = rownames(genes), genes, row.names = NULL), "genes-frame.rds")
saveRDS(unname(genes), "unnamed.rds")
saveRDS(1:2e9, "sequence.rds")
save(cohorts, genes, model, file = "workspace.RData")
saveRDS(setClass("ExpressionSet", representation(x = "numeric"))(x = 1), "s4.rds")
