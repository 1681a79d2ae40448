"""The concepts that texts name."""

from collections.abc import Sequence
from functools import cache

from ontokin.catalog import lookup
from ontokin.catalog.sources import Catalog
from ontokin.catalog.tagging import Tagger
from ontokin.errors import BadInputError
from ontokin.language.encoder import MAX_TEXT_CHARACTERS
from ontokin.language.models import Encoders
from ontokin.schema.results import Tag


def tags(catalog: Catalog, encoders: Encoders, texts: Sequence[str], name: str | None) -> list[list[Tag]]:
    if not all(isinstance(text, str) and text.strip() and len(text) <= MAX_TEXT_CHARACTERS for text in texts):
        raise BadInputError(f"A text is empty, or has over {MAX_TEXT_CHARACTERS:,} characters.", "Give another.")
    found: list[list[Tag]] = [[] for _ in texts]
    for source in lookup.named_or_all(catalog, name):
        id_of, label_of = cache(source.index.ids.__getitem__), cache(source.index.labels.__getitem__)
        for text, tagged, mentions in zip(texts, found, Tagger(catalog, encoders, source).tag(texts), strict=True):
            tagged += [
                Tag(id_of(one), label_of(one), start, end, text[start:end], source.name) for start, end, one in mentions
            ]
    return [sorted(tagged, key=lambda tag: tag.start) for tagged in found]
