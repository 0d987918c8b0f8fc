"""The `points` key: distances between the user's own points."""

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from reportgen.config.section import ConfigSection, Text, Texts, Word, as_list
from reportgen.errors import ConfigError
from reportgen.stats.distances import Distance

Coordinates = Annotated[tuple[Annotated[float, Field(ge=-1e150, le=1e150)], ...], BeforeValidator(as_list)]


class PointsConfig(ConfigSection):
    path: Text = Field(description="A table with a row for each point.")
    id: Text | None = Field(None, description="The column that names the points; by default they are numbered.")
    features: Texts = Field(min_length=1, description="The columns of coordinates.")
    metric: Annotated[Distance, Word] = Field("euclidean", description="euclidean or manhattan.")
    scale: bool = Field(False, description="Standardise each feature first.")
    clusters: int | None = Field(None, ge=1, description="How many K-Means clusters to find.")
    query: dict[Text, Coordinates] = Field({}, description="New points to find neighbours for, by name.")
    k: int | None = Field(None, ge=1, description="How many neighbours; by default 3.")
    target: Text | None = Field(None, description="A column for the neighbours to vote on, or to average.")

    @model_validator(mode="after")
    def _queries_fit(self) -> Self:
        for name, coordinates in self.query.items():
            if len(coordinates) != len(self.features):
                cause = f"{name} has {len(coordinates)} values for {len(self.features)} features"
                raise ConfigError(("query", name), cause, "Give one for each feature, in their order.")
        return self
