# Writes Bioconductor's containers and R's rarer objects, from invented data. Run it here: Rscript make_experiments.R
suppressMessages({
  library(Biobase)
  library(SummarizedExperiment)
})
ids <- c("P1", "P2", "P3")
values <- matrix(c(1.5, 2, NA, 4, 5, 6.25), 2, dimnames = list(c("b_at", "a_at"), ids))
samples <- data.frame(OS.time = c(400, 800, 900), OS = c(1, 0, 1), stage = factor(c("II", NA, "I")), row.names = ids)
features <- data.frame(ID = c(7, 8), symbol = c("TP53", "MYC"), entrez = c(7157, 4609), row.names = rownames(values))

eset <- ExpressionSet(
  assayDataNew(exprs = values, se.exprs = values / 10), AnnotatedDataFrame(samples), AnnotatedDataFrame(features)
)
save(eset, file = "eset.rda")
listed <- eset
storageMode(listed) <- "list"
saveRDS(list(first = eset, second = listed), "esets.rds")

# An experiment's own names count, and its assay need not have any.
plain <- SummarizedExperiment(list(unname(values)), colData = samples, rowData = features)
rownames(plain) <- rownames(values)
plain$site <- Rle(c("A", "A", "B"))
plain$drugs <- CharacterList("x", c("x", "y"), character())
saveRDS(plain, "summarized.rds")
rownames(plain) <- NULL
saveRDS(plain, "summarized-unnamed.rds")

ranges <- GRanges("chr1", IRanges(c(1, 50), width = 10, names = rownames(values)))
subclass <- setClass("Fitted", contains = "RangedSummarizedExperiment", representation(design = "ANY"))
assays <- list(counts = Matrix::Matrix(values, sparse = TRUE), doubled = 2 * values)
ranged <- SummarizedExperiment(assays, colData = samples, rowRanges = ranges)
rowData(ranged) <- features
saveRDS(subclass(ranged, design = ~stage), "ranged.rds")
grouped <- SummarizedExperiment(list(counts = values), colData = samples, rowRanges = as(ranges, "GRangesList"))
rowData(grouped) <- features
saveRDS(grouped, "grouped.rds")

rare <- data.frame(
  id = c(1e5, 1e15, 12345678901), rank = 3:1, whole = as.character(c(110000L, NA, 1200000L)),
  fraction = as.character(c(0.1 + 0.2, 1 / 3, NA)), bytes = as.raw(c(1, 2, 255)), listed = I(list("a", 1:2, NULL)),
  east = as.POSIXct(c("2020-01-01", NA, "2020-06-01"), tz = "CST-8")
)
rare$local <- as.POSIXlt(c("2020-02-29 00:00:00", NA, "1969-12-31 08:30:00"), tz = "UTC")
rare$inner <- data.frame(a = 1:3, b = c("x", "y", "z"))
others <- new.env()
others$rare <- rare
others$bytes <- as.raw(1:3)
others$base <- function(x) x
environment(others$base) <- .BaseNamespaceEnv
others$compiled <- compiler::cmpfun(function(x) {
  inner <- function(y = structure(1, a = 2)) switch(y, a = 1, 2)
  for (each in x) inner(each)
})
others$marked <- compiler::compile(call("f", structure(quote(a ~ b), class = "formula")))
others$package <- as.environment("package:stats")
for (number in 1:1100) others[[paste0("n", number)]] <- 0
suppressWarnings({
  save(list = ls(others), envir = others, file = "rare.RData", compress = "xz")
  save(list = ls(others), envir = others, file = "rare-ascii.RData", ascii = TRUE, compress = "xz")
})
