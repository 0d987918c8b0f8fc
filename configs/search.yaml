title: Which of 50 trials should forecast rain?
notes: >-
  An Optuna search over support vector machines, each trial scored on 2013, 2014 and 2015 after training on the other years.
  Data: NOAA daily weather for Seattle (public domain), from vega_datasets.
predictions:
  recorded: data/search
  label: y
  score: score
  positive: rain
