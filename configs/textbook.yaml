title: A textbook confusion matrix
notes: 100 yes/no answers, of which 35 are true positives, 5 false negatives, 15 false positives and 45 true negatives.
predictions:
  path: data/textbook.csv
  label: actual
  predicted: predicted
