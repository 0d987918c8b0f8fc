# Draws the three synthetic data sets, and writes the values that R gives for them and for hpc_cv.
# Run from the repository's root: Rscript tests/reference/make.R

setwd("tests/reference")

packages <- c("pROC", "ROCR", "cutpointr", "yardstick", "jsonlite")
versions <- c(
  list(R = as.character(getRversion())),
  sapply(packages, function(package) packageDescription(package)$Version, simplify = FALSE)
)

# Data

draw_clinic <- function(rows = 120) {
  poor <- rbinom(rows, 1, 0.35)
  severity <- rnorm(rows, 1.3 * poor)
  data.frame(
    id = seq_len(rows),
    outcome = ifelse(poor == 1, "poor", "good"),
    ward = sample(c("east", "west"), rows, replace = TRUE, prob = c(0.6, 0.4)),
    strong = round(exp(0.6 * severity + rnorm(rows, -1.5, 0.4)), 2),
    # Its spread is wider among negatives, so its curve starts below the diagonal.
    weak = round(exp(rnorm(rows, 2.5 + 0.2 * poor, 0.7 - 0.4 * poor)), 2),
    grade = 1 + findInterval(severity + rnorm(rows, 0, 0.5), c(-0.2, 0.7, 1, 1.8)),
    # Too high and too extreme, so that no calibration value sits at its ideal.
    risk = round(plogis(1.8 * severity - 1.4), 4)
  )
}

draw_stacked <- function(folds = 10, rows = 50) {
  cases <- expand.grid(id = seq_len(rows), fold = seq_len(folds))
  cases$label <- ifelse(runif(nrow(cases)) < 0.25, 1, -1)
  shared_noise <- rnorm(nrow(cases))
  predictions <- function(model, skill) {
    score <- skill * cases$label + 0.8 * shared_noise + rnorm(nrow(cases), 0, 0.6)
    data.frame(model, cases[c("fold", "id", "label")], score = round(score, 4))
  }
  rbind(predictions("forest", 0.9), predictions("linear", 0.7))
}

draw_questionnaire <- function(rows = 400) {
  referred <- rbinom(rows, 1, 0.07)
  data.frame(
    referred = ifelse(referred == 1, "yes", "no"),
    form = sample(c("online", "paper"), rows, replace = TRUE, prob = c(0.65, 0.35)),
    total = rbinom(rows, 12, plogis(rnorm(rows, -3 + 2.3 * referred, 1.1))),
    age = 18 + rnbinom(rows, size = 2, mu = 10)
  )
}

# Reads the file back, so that R's values come from what the tests read.
save_data <- function(name, draw, seed) {
  set.seed(seed, kind = "Mersenne-Twister", normal.kind = "Inversion", sample.kind = "Rejection")
  path <- paste0(name, ".csv")
  write.csv(draw(), path, row.names = FALSE, quote = FALSE)
  read.csv(path)
}

# Values. `y` is TRUE for positives, and a higher score means positive.

roc_curve <- function(y, score) pROC::roc(y, score, levels = c(FALSE, TRUE), direction = "<")

auc_with_interval <- function(curve) {
  list(auc = as.numeric(pROC::auc(curve)), delong_ci95 = pROC::ci.auc(curve, method = "delong")[c(1, 3)])
}

partial_auc <- function(curve, standardised) {
  as.numeric(pROC::auc(
    curve,
    partial.auc = c(1, 0.9), partial.auc.correct = standardised, allow.invalid.partial.auc.correct = TRUE
  ))
}

average_precision <- function(y, score) yardstick::average_precision_vec(factor(y, c(TRUE, FALSE)), score)

# The counts at every point that ties for the highest merit.
tied_best <- function(points, merit) {
  best <- which(merit >= max(merit, na.rm = TRUE) - 1e-12)
  data.frame(tp = points$tp[best], fp = points$fp[best], fn = points$fn[best], tn = points$tn[best])
}

best_points <- function(y, score) {
  proc <- pROC::coords(roc_curve(y, score), "all", ret = c("tp", "fp", "fn", "tn", "closest.topleft", "youden"))
  rocr <- ROCR::prediction(score, y, label.ordering = c(FALSE, TRUE))
  rocr_counts <- list(tp = rocr@tp[[1]], fp = rocr@fp[[1]], fn = rocr@fn[[1]], tn = rocr@tn[[1]])
  cuts <- cutpointr::roc(data.frame(score, y), score, y, pos_class = TRUE, neg_class = FALSE, direction = ">=")
  allowed_sensitivity <- ifelse(cuts$tnr >= 0.9, cuts$tpr, NA)
  list(
    closest_topleft = tied_best(proc, -proc$closest.topleft),
    youden = tied_best(proc, proc$youden),
    max_f1 = tied_best(rocr_counts, ROCR::performance(rocr, "f")@y.values[[1]]),
    max_sens_at_spec_90 = tied_best(cuts, allowed_sensitivity)
  )
}

marker_values <- function(score, y, group, group_column) {
  curve <- roc_curve(y, score)
  groups <- lapply(split(seq_along(y), group), function(rows) auc_with_interval(roc_curve(y[rows], score[rows])))
  c(
    list(n_pos = length(curve$cases), n_neg = length(curve$controls)),
    auc_with_interval(curve),
    list(
      pauc_spec_90_100_raw = partial_auc(curve, standardised = FALSE),
      pauc_spec_90_100_mcclish = partial_auc(curve, standardised = TRUE),
      average_precision = average_precision(y, score)
    ),
    best_points(y, score),
    list(by_group = list(column = group_column, groups = groups))
  )
}

# `scores` holds a vector for each marker, in the order of the rows of `cases`.
binary_values <- function(cases, scores, label, positive, group_column) {
  y <- cases[[label]] == positive
  paired_delong <- function(pair) {
    curves <- lapply(scores[pair], roc_curve, y = y)
    test <- pROC::roc.test(curves[[1]], curves[[2]], method = "delong", paired = TRUE)
    list(a = pair[1], b = pair[2], p = test$p.value)
  }
  list(
    label = label,
    positive = positive,
    markers = lapply(scores, marker_values, y, cases[[group_column]], group_column),
    paired = combn(names(scores), 2, paired_delong, simplify = FALSE)
  )
}

calibration_values <- function(y, p) {
  stopifnot(p > 0, p < 1)
  control <- glm.control(epsilon = 1e-14, maxit = 100)
  wald <- function(fit, term, transform = identity) {
    list(value = transform(coef(fit)[[term]]), wald_ci95 = transform(unname(confint.default(fit)[term, ])))
  }
  # With a log link and this offset, the intercept is log(observed / expected).
  log_expected <- rep(log(mean(p)), length(y))
  ratio_fit <- glm(y ~ offset(log_expected), binomial("log"), start = 0, control = control)
  list(
    slope = wald(glm(y ~ qlogis(p), binomial, control = control), "qlogis(p)"),
    intercept = wald(glm(y ~ offset(qlogis(p)), binomial, control = control), "(Intercept)"),
    observed_to_expected = wald(ratio_fit, "(Intercept)", exp)
  )
}

multiclass_values <- function(jobs) {
  classes <- levels(jobs$obs)
  area <- function(rows, estimator) yardstick::roc_auc_vec(rows$obs, as.matrix(rows[classes]), estimator = estimator)
  one_vs_rest <- function(class) {
    y <- jobs$obs == class
    score <- jobs[[class]]
    list(auc = as.numeric(pROC::auc(roc_curve(y, score))), average_precision = average_precision(y, score))
  }
  jobs$argmax <- factor(classes[max.col(jobs[classes], "first")], classes)
  list(
    classes = classes,
    one_vs_rest = sapply(classes, one_vs_rest, simplify = FALSE),
    macro_auc = area(jobs, "macro"),
    weighted_macro_auc = area(jobs, "macro_weighted"),
    hand_till_auc = area(jobs, "hand_till"),
    confusion = list(counts = t(unclass(yardstick::conf_mat(jobs, obs, argmax)$table))),
    per_fold_macro_auc = lapply(split(jobs, jobs$Resample), area, "macro")
  )
}

save_values <- function(name, values) {
  jsonlite::write_json(
    c(list(versions = versions), values), paste0(name, ".json"),
    auto_unbox = TRUE, digits = I(17), pretty = TRUE
  )
}

clinic <- save_data("clinic", draw_clinic, seed = 1)
save_values("clinic", c(
  binary_values(clinic, as.list(clinic[c("strong", "weak", "grade")]), "outcome", "poor", "ward"),
  list(calibration = c(list(score = "risk"), calibration_values(clinic$outcome == "poor", clinic$risk)))
))

stacked <- save_data("stacked", draw_stacked, seed = 2)
cases <- stacked[stacked$model == "forest", ]
save_values("stacked", binary_values(cases, split(stacked$score, stacked$model), "label", 1, "fold"))

questionnaire <- save_data("questionnaire", draw_questionnaire, seed = 3)
save_values(
  "questionnaire",
  binary_values(questionnaire, as.list(questionnaire[c("total", "age")]), "referred", "yes", "form")
)

jobs <- as.data.frame(yardstick::hpc_cv)
stopifnot(all.equal(read.csv("hpc_cv.csv"), type.convert(jobs, as.is = TRUE), tolerance = 1e-14))
save_values("hpc_cv", multiclass_values(jobs))
