title: Which digit is this?
notes: >-
  Random forests, trained on half of 1,797 handwritten digits and scored on the other half.
  Data: E. Alpaydin and C. Kaynak, UCI Machine Learning Repository (CC BY 4.0), as scikit-learn ships it.
grid:
  trees: [3, 10, 50]
  depth: [1, 2, 4, 8]
predictions:
  path: data/digits.parquet
  label: digit
  score: p_{class}
  id: image
