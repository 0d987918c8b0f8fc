title: Three points and a newcomer
points:
  path: data/points.csv
  id: name
  features: [x, y]
  clusters: 2
  query: {D: [2, 3]}
  k: 3
  target: kind
