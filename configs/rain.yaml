title: Will it rain tomorrow in Seattle?
notes: >-
  Nearest-neighbour models, trained on 2012–13 and scored on 2014–15, that look at the first 1 to 4 of wind,
  lowest temperature, highest temperature and rainfall. Data: NOAA daily weather (public domain), from vega_datasets.
grid:
  k: [5, 25, 125]
  features: [1, 2, 3, 4]
predictions:
  path: data/rain/k{k}_features{features}.csv
  label: tomorrow
  positive: rain
  score: score
  id: day
