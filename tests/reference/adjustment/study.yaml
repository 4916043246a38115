# answers.R simulates this study's files, and analyses them.
covariates: [age, stage]
strata: [histology]
horizons: [3]
settle_seconds: 0
cohorts:
  mixed:
    role: validation
    psi: mixed.psi.tsv
    clinical: {file: mixed.tsv, id: id, time: months, time_unit: months, event: status, event_value: relapsed}
  frail:
    role: validation
    psi: frail.psi.tsv
    clinical:
      {file: frail.tsv, id: id, time: months, time_unit: months, event: status, event_value: relapsed,
       competing_event: died, columns: {histology: null}}
  both:
    role: validation
    psi: both.psi.tsv
    clinical:
      {file: both.tsv, id: id, time: months, time_unit: months, event: status, event_value: relapsed,
       competing_event: died}
signatures:
  main: {coefficients: weights.tsv, cutoff: 0.5}
