# This file is yours to edit: recording never changes it.
predictions:
  recorded: .
  label: y
  score: score
  id: id

# recommend:
#   by: recall
#   subject_to: fpr <= 5%

output:
  dir: report
