"""What requests carry. No field names a file, a URL or a model."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from ontokin.service.http import limits

Name = Annotated[str, Field(min_length=1, max_length=limits.TERM_CHARACTERS)]
Text = Annotated[str, Field(min_length=1, max_length=limits.TEXT_CHARACTERS)]
Count = Annotated[int, Field(ge=1, le=limits.RESULTS)]
Names = Annotated[list[Name], Field(min_length=1, max_length=limits.SET_TERMS)]
Measure = Literal["hybrid", "path", "wup", "lch", "hso", "resnik", "lin", "jcn", "jaccard", "semspace", "embedding"]
TextMeasure = Literal["hybrid", "embedding", "tfidf", "alignment", "kashirin"]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Measured(Body):
    via: Annotated[list[Name], Field(max_length=10)] = []
    ic: Name | None = None


class TwoTerms(BaseModel):
    a: Name
    b: Name
    measure: Measure = "hybrid"
    source: str = ""
    via: str = ""
    ic: str = ""


class Pair(Body):
    a: Annotated[str, Field(max_length=limits.TERM_CHARACTERS)]
    b: Annotated[str, Field(max_length=limits.TERM_CHARACTERS)]


class Pairs(Measured):
    pairs: Annotated[list[Pair], Field(max_length=limits.PAIRS)]
    measure: Measure = "hybrid"
    source: Name | None = None


class Matrix(Measured):
    terms: Names
    measure: Measure = "hybrid"
    source: Name | None = None


class Query(Measured):
    terms: Names
    profiles: Name | None = None
    k: Count = 10
    measure: Measure = "resnik"


class Sets(Measured):
    a: Names
    b: Names
    profiles: Name | None = None
    measure: Measure = "resnik"
    source: Name | None = None


class TextPair(Body):
    a: Annotated[str, Field(max_length=limits.TEXT_CHARACTERS)]
    b: Annotated[str, Field(max_length=limits.TEXT_CHARACTERS)]


class TextMeasured(Body):
    measure: TextMeasure = "hybrid"
    source: Name | None = None
    angular: bool = False
    word_measure: Measure = "wup"


class Comparison(TextMeasured, TextPair):
    pass


class Comparisons(TextMeasured):
    pairs: Annotated[list[TextPair], Field(max_length=limits.TEXT_PAIRS)]


class RatedPair(TextPair):
    score: float


class Ratings(Body):
    pairs: Annotated[list[RatedPair], Field(max_length=limits.TEXT_PAIRS)]
    level: Literal["word", "text"] | None = None
    measure: Measure | TextMeasure = "hybrid"
    source: Name | None = None


class Texts(Body):
    texts: Annotated[list[Text], Field(max_length=limits.TEXT_PAIRS)]
    source: Name | None = None


class Cypher(Body):
    query: Text
    parameters: dict[str, Any] = {}


@dataclass
class Scores:
    terms: list[str]
    scores: list[list[float]]


@dataclass
class Table:
    """`cut` says that the row limit ended it early."""

    columns: list[str]
    rows: list[dict[str, Any]]
    cut: bool


@dataclass
class Health:
    status: str


def sides(pairs: Any) -> tuple[list[str], list[str]]:
    return [pair.a for pair in pairs], [pair.b for pair in pairs]


def as_query(model: type[BaseModel]) -> dict[str, Any]:
    """The model's fields as OpenAPI's query parameters."""
    schema = model.model_json_schema()
    fields = schema["properties"].items()
    return {
        "parameters": [
            {"name": name, "in": "query", "required": name in schema["required"], "schema": field}
            for name, field in fields
        ]
    }
