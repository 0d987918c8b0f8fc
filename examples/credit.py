"""Writes the credit demo's predictions: which loans will go bad?

The data is the Statlog German Credit set, by Hans Hofmann, from the UCI Machine Learning Repository (CC BY 4.0).
german_credit.csv is a copy of it, less the columns on sex, age and nationality. Each loan is scored by models that
were trained on the other four fifths.
"""

from pathlib import Path

import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_predict

HERE = Path(__file__).parent

loans = pd.read_csv(HERE / "german_credit.csv")
features, folds = pd.get_dummies(loans.drop(columns="outcome")), StratifiedKFold(5, shuffle=True, random_state=0)
table = loans[["outcome", "amount"]].rename_axis("loan")
for trees in (5, 20, 200):
    for depth in (2, 5, 10):
        forest = RandomForestClassifier(trees, max_depth=depth, random_state=0)
        chances = cross_val_predict(forest, features, loans["outcome"] == "bad", cv=folds, method="predict_proba")
        table[f"trees{trees}_depth{depth}"] = chances[:, 1].round(3)
table.to_csv(HERE.parent / "configs" / "data" / "credit.csv")
