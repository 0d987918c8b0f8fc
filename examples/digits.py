"""Writes the digits demo's predictions: random forests on handwritten digits.

The data is scikit-learn's copy of the UCI Optical Recognition of Handwritten Digits test set, by E. Alpaydin and
C. Kaynak (CC BY 4.0). Half of it trains the forests and the other half is scored.
"""

from pathlib import Path

import numpy as np
import polars as pl
from sklearn.datasets import load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split

OUT = Path(__file__).parent.parent / "configs" / "data" / "digits.parquet"

images, digits = load_digits(return_X_y=True)
train, test = train_test_split(np.arange(len(digits)), test_size=0.5, stratify=digits, random_state=0)

tables = []
for trees in (3, 10, 50):
    for depth in (1, 2, 4, 8):
        forest = RandomForestClassifier(trees, max_depth=depth, random_state=0).fit(images[train], digits[train])
        chances = forest.predict_proba(images[test]).round(4)
        scores = {f"p_{digit}": chances[:, digit] for digit in range(10)}
        tables.append(pl.DataFrame({"trees": trees, "depth": depth, "image": test, "digit": digits[test], **scores}))
pl.concat(tables).write_parquet(OUT, compression_level=19)
