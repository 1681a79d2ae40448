"""Users' Cypher, on a graph whose numbers are fresh."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ontokin.catalog.sources import Catalog
from ontokin.errors import BadInputError, StoreError
from ontokin.schema.results import Rows
from ontokin.store import user_cypher


def run(catalog: Catalog, query: str, parameters: Mapping[str, Any], write: bool, limit: int, seconds: float) -> Rows:
    if not isinstance(query, str) or not query.strip():
        raise BadInputError("The query is empty.", "Give one such as: MATCH (c:Concept) RETURN c.label LIMIT 5")
    if limit < 1 or not seconds > 0:
        raise BadInputError("The row limit and the time limit must be above 0.", "Raise them.")
    try:
        names = list(catalog.generations())
    except StoreError:
        if not write:
            raise
        names = []  # a constraint may be keeping a change from its end, and this query may be the cure
    # A run of writes shouldn't pay for renumbering after each.
    if not write or re.search(r"\b(number|cover|depth)\b", query):
        for name in names:
            with suppress(StoreError):  # Cypher is how a user finds and mends a broken edit
                catalog.source(name)
    return user_cypher.run(catalog.database.connect(), query, parameters, write, limit, seconds)
