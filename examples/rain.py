"""Writes the data of the rain and knn demos: will it rain tomorrow in Seattle?

k-nearest-neighbour models are trained on 2012-13 and scored on 2014-15. The data is NOAA's public-domain daily
weather, as the vega_datasets package ships it.
"""

from pathlib import Path

import pandas as pd
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from vega_datasets import local_data

FEATURES = ["wind", "temp_min", "temp_max", "precipitation"]
OUT = Path(__file__).parent.parent / "configs" / "data" / "rain"

days = local_data.seattle_weather()
days["tomorrow"] = days["precipitation"].shift(-1).gt(0).map({True: "rain", False: "dry"})
days = days.iloc[:-1]  # the last day has no tomorrow
train, test = days[days["date"].dt.year <= 2013], days[days["date"].dt.year >= 2014]

OUT.mkdir(parents=True, exist_ok=True)
for k in (5, 25, 125):
    for count in (1, 2, 3, 4):
        features = FEATURES[:count]
        model = make_pipeline(StandardScaler(), KNeighborsClassifier(k)).fit(train[features], train["tomorrow"])
        score = model.predict_proba(test[features])[:, list(model.classes_).index("rain")]
        table = pd.DataFrame({"day": test["date"], "tomorrow": test["tomorrow"], "score": score})
        table.to_csv(OUT / f"k{k}_features{count}.csv", index=False)

days[["date", *FEATURES, "tomorrow"]].assign(year=days["date"].dt.year).to_csv(OUT.parent / "weather.csv", index=False)
