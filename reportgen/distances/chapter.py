"""What the points add to each output."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from reportgen.config.model import Config
from reportgen.config.output import SectionName
from reportgen.distances import words
from reportgen.distances.geometry import Geometry, QueryResult
from reportgen.distances.section import points, scatter_picture
from reportgen.report.document import Chapter
from reportgen.report.parts import Part, Picture, Tile, Verdict
from reportgen.values import Json
from reportgen.wording import count, plural, sentence_case, sentences


@dataclass(frozen=True)
class PointsChapter(Chapter):
    config: Config
    geometry: Geometry

    def fields(self) -> Json:
        geometry = self.geometry

        def answered(answer: QueryResult) -> Json:
            neighbours = [{"id": geometry.ids[row], "distance": distance} for row, distance in answer.neighbours]
            return {"neighbours": neighbours, "prediction": answer.prediction}

        return {
            "points": {
                "ids": list(geometry.ids),
                "distances": None if geometry.saved_matrix is None else geometry.saved_matrix.tolist(),
                "clusters": geometry.members,
                "queries": {name: answered(answer) for name, answer in geometry.answers.items()},
            }
        }

    def verdict(self) -> Verdict:
        geometry, lead = self.geometry, [words.clusters_in_words(self.geometry)]
        for name, answer in list(geometry.answers.items())[:3]:
            lead.append(f"The nearest to {name}: {words.neighbours_in_words(geometry, answer)}.")
            if answer.prediction is not None:
                lead.append(f"They predict {geometry.config.target} {words.prediction(answer)}.")
        pairs = {"nearest pair": geometry.nearest, "farthest pair": geometry.farthest}
        tiles = [
            Tile(sentence_case(name), words.length(pair.distance), "apart") for name, pair in pairs.items() if pair
        ]
        if geometry.members:
            tiles.append(Tile("Clusters", count(len(geometry.members)), "by K-Means"))
        return Verdict(
            title=self.config.title or "Distances",
            notes=self.config.notes,
            scope=f"{plural(len(geometry.ids), 'point')} · {plural(len(geometry.config.features), 'feature')}",
            tone="good",
            label="Distances",
            headline=words.pairs_in_words(geometry),
            reason=words.how_measured(geometry),
            tiles_title="At a glance",
            tiles=tiles,
            lead=sentences(*lead),
        )

    def main_picture(self, height: float) -> Picture | None:
        return scatter_picture(self.geometry)

    def sections(self, leads: bool) -> Mapping[SectionName, Iterable[Part]]:
        return {"points": points(self.geometry, is_on_page_one=leads)}
