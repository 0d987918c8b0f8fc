title: Do similar days predict rain?
notes: >-
  Each day in Seattle, 2012–15, is scored by what followed the most similar days of the other years.
  Data: NOAA daily weather (public domain), from vega_datasets.
grid:
  k: [1, 5, 25, 75, 225]
  metric: [euclidean, manhattan]
predictions:
  path: data/weather.csv
  label: tomorrow
  positive: rain
  fold: year
  knn: {features: [wind, temp_min, temp_max, precipitation], k: "{k}", metric: "{metric}"}
