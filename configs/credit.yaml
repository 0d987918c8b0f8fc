title: Which loans to approve, review or decline?
notes: >-
  Random forests on 1,000 loans. The costs, in Deutschmarks, are an illustration.
  Data: Statlog German Credit, by Hans Hofmann, UCI Machine Learning Repository (CC BY 4.0).
predictions:
  path: data/credit.csv
  label: outcome
  positive: bad
  score: trees{trees}_depth{depth}
  id: loan
recommend:
  review: true
  costs: {fn: 0.5 * amount, fp: 0.25 * amount, review: 300}  # half of a bad loan is lost, and a good one earns a quarter
  subject_to: review_rate <= 25%
  prefer: {lowest: trees, within: 20}
