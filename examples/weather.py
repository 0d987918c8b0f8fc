"""Writes the weather demo's predictions: which of rain, wind, frost and heat will Seattle have tomorrow?

Random forests are trained on 2012-13 and scored on 2014-15. The data is NOAA's public-domain daily weather, as the
vega_datasets package ships it.
"""

from pathlib import Path

import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from vega_datasets import local_data

OUT = Path(__file__).parent.parent / "configs" / "data" / "warnings.parquet"

days = local_data.seattle_weather()
features = days[["precipitation", "temp_max", "temp_min", "wind"]].assign(month=days["date"].dt.month).iloc[:-1]
tomorrow = days.shift(-1).iloc[:-1]
labels = pd.DataFrame(
    {
        "rain": tomorrow["precipitation"] > 0,
        "wind": tomorrow["wind"] >= 4,  # metres a second
        "frost": tomorrow["temp_min"] <= 2,  # degrees, at which the ground may freeze
        "heat": tomorrow["temp_max"] >= 25,
    }
).astype(int)
is_past = tomorrow["date"].dt.year <= 2013

tables = []
for trees in (5, 100):
    for depth in (1, 3, 8):
        forest = RandomForestClassifier(trees, max_depth=depth, random_state=0).fit(features[is_past], labels[is_past])
        chances = zip(labels, forest.predict_proba(features[~is_past]), strict=True)
        scores = {f"p_{name}": own[:, 1].round(3) for name, own in chances}
        day = tomorrow["date"][~is_past].dt.date.astype(str)
        tables.append(labels[~is_past].add_prefix("y_").assign(trees=trees, depth=depth, day=day, **scores))
pd.concat(tables).to_parquet(OUT, index=False, compression="zstd")
