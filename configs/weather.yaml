title: Which warnings should Seattle get for tomorrow?
notes: >-
  Random forests, trained on 2012–13 and scored on 2014–15. A day may have any of rain, wind (4 m/s), frost (2°C) and
  heat (25°C). Data: NOAA daily weather (public domain), from vega_datasets.
grid:
  trees: [5, 100]
  depth: [1, 3, 8]
predictions:
  path: data/warnings.parquet
  label: y_{class}
  score: p_{class}
  id: day
recommend:
  by: f1
  subject_to: frost.recall >= 85%
