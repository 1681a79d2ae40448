"""Which concepts a term names, and in which source."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from ontokin.catalog.opened import OpenSource
from ontokin.catalog.sources import Catalog
from ontokin.errors import BadInputError, LimitError, UnknownSourceError, UnknownTermError
from ontokin.language.morphology import base_forms
from ontokin.schema.identifiers import Prefixes
from ontokin.taxonomy.index import Index
from ontokin.taxonomy.names import Name, Tier, fold

MAX_TERM_LENGTH = 10_000
_SENSE = re.compile(r"(.+)([.#])([nvasr])(?:\2(\d{1,6}))?", re.IGNORECASE)
_POS_ORDER = b"nvar"
_TERMS_THAT_CHOOSE_A_SOURCE = 200


@dataclass(frozen=True)
class Senses:
    """The concepts that a term may mean, the likeliest first."""

    concepts: list[int]
    ranks: list[int]
    word: str | None = None  # None where the term was an id
    note: str | None = None


def find(source: OpenSource, term: str) -> Senses | None:
    if not isinstance(term, str):
        raise BadInputError(f"The term {term!r} is no string.", "Pass ids and names as strings.")
    if len(term) > MAX_TERM_LENGTH:
        raise LimitError(f"A term is longer than {MAX_TERM_LENGTH:,} characters.", "Pass an id or a name.")
    index, term = source.index, term.strip()
    if (exact := index.ids.find(term)) is None and ":" in term:
        exact = _by_iri(source, term.strip("<>"))
    if exact is not None and not index.obsolete[exact] and index.ids[exact] == term:
        return Senses([exact], [1])
    if exact is not None:
        return _senses(index, term, [Name(Tier.ID, 1, exact)])
    names = index.names.find(term)
    if not names or names[0].tier == Tier.INFLECTION:
        names = names + _regular_inflections(index, term) or _numbered_sense(index, term)
    return _senses(index, term, names) if names else None


def resolve(source: OpenSource, term: str) -> Senses:
    if senses := find(source, term):
        return senses
    raise unknown_term([source], term)


def choose_source(catalog: Catalog, name: str | None, terms: Iterable[str]) -> OpenSource:
    """The named source, or the only one, or the one that knows most of the terms."""
    if name is not None:
        return catalog.source(name)
    sources = catalog.all_sources()
    if not sources:
        raise UnknownSourceError("Nothing has been imported yet.", "Run `ontokin import FILE`, or `ontokin demo`.")
    if len(sources) == 1:
        return sources[0]
    sample = list(dict.fromkeys(islice(terms, _TERMS_THAT_CHOOSE_A_SOURCE)))
    known = [[term for term in sample if find(source, term)] for source in sources]
    most = max(map(len, known))
    best = [source for source, terms in zip(sources, known, strict=True) if len(terms) == most]
    if len(best) == 1:
        return best[0]
    if strangers := [term for term in sample if not any(term in terms for terms in known)][: most < 2]:
        raise unknown_term(sources, strangers[0])
    extent = (
        "are stored" if not sample else "know the terms" if most == len(sample) else "each know only some of the terms"
    )
    raise UnknownSourceError(
        f"Several sources {extent}: {', '.join(source.name for source in best)}.",
        "Choose one with --source NAME (in Python, source=).",
    )


def named_or_all(catalog: Catalog, name: str | None) -> list[OpenSource]:
    return (catalog.all_sources() if name is None else []) or [choose_source(catalog, name, ())]


def unknown_term(sources: Sequence[OpenSource], term: str) -> UnknownTermError:
    from rapidfuzz import fuzz, process

    choices = [name for source in sources for name in source.remember("names", source.index.names.keys.tolist)]
    close = process.extract(fold(term)[:200], choices, scorer=fuzz.ratio, limit=40, score_cutoff=65)
    guesses = [_as_written(sources, name) for name in dict.fromkeys(name for name, _, _ in close)][:5]
    remedy = f"Did you mean: {', '.join(guesses)}?" if guesses else "Look for it with `ontokin search TEXT`."
    return UnknownTermError(unknown_reason(sources, term), remedy)


def unknown_reason(sources: Sequence[OpenSource], term: str) -> str:
    return f"{term!r} is no term of {' or '.join(source.name for source in sources)}."


def _as_written(sources: Sequence[OpenSource], key: str) -> str:
    index, name = next((source.index, names[0]) for source in sources if (names := source.index.names.find(key)))
    return next((text for text in (index.ids[name.concept], index.labels[name.concept]) if fold(text) == key), key)


def _by_iri(source: OpenSource, iri: str) -> int | None:
    prefixes = source.remember(Prefixes, lambda: Prefixes(source.generation.conventions.prefixes))
    return source.index.ids.find(prefixes.shorten(iri))


def _of_pos(index: Index, word: str, pos: str) -> list[Name]:
    return [name for name in index.names.find(word) if name.tier == Tier.LABEL and index.pos[name.concept] == ord(pos)]


def _regular_inflections(index: Index, term: str) -> list[Name]:
    """A name with no part of speech is taken for a noun."""
    found = (
        name
        for base, pos in base_forms(fold(term))
        for name in index.names.find(base)
        if name.tier in (Tier.LABEL, Tier.SYNONYM) and (index.pos[name.concept] or ord("n")) == ord(pos)
    )
    return [name._replace(tier=Tier.INFLECTION) for name in found]


def _numbered_sense(index: Index, term: str) -> list[Name]:
    """`dog#n#1` or `domestic_dog.n.01` for one sense, and `dog#n` for a word's noun senses."""
    parts = _SENSE.fullmatch(term)
    if not parts:
        return []
    word, pos, number = parts[1], parts[3].lower(), parts[4]
    names = _of_pos(index, word, "a" if pos == "s" else pos)
    if number is None:
        return names
    return [Name(Tier.ID, 1, name.concept) for name in names if name.rank == int(number) and pos != "s"]


def _senses(index: Index, term: str, names: list[Name]) -> Senses:
    """Keeps the best tier, live concepts before obsolete ones, and follows replacements."""
    live = [name for name in names if not index.obsolete[index.current[name.concept]]] or names
    live = [name for name in live if name.tier == Tier.ID or not index.obsolete[name.concept]] or live
    best = [name for name in live if name.tier == live[0].tier]
    best.sort(key=lambda name: (_POS_ORDER.find(index.pos.item(name.concept)), name.rank, name.concept))
    ranks: dict[int, int] = {}
    for name in best:
        ranks.setdefault(index.current.item(name.concept), name.rank)
    first, chosen = best[0], next(iter(ranks))
    note = None
    if chosen != first.concept:
        note = f"{index.ids[first.concept]} is obsolete, and {index.ids[chosen]} replaces it."
    elif index.obsolete[chosen]:
        note = f"{index.ids[chosen]} is obsolete, and nothing replaces it."
    elif first.tier == Tier.ID and not index.pos[chosen] and "/" not in term and fold(term) != fold(index.ids[chosen]):
        note = f"{term} is another id of {index.ids[chosen]}."
    word = None if first.tier == Tier.ID else fold(_SENSE.sub(r"\1", term) if "#" in term else term)
    return Senses(list(ranks), list(ranks.values()), word, note)
