"""The base forms that an inflected English word may have, by WordNet's rules of detachment."""

from collections.abc import Iterator

_ENDINGS = {
    "n": (
        ("s", ""),
        ("ses", "s"),
        ("ves", "f"),
        ("xes", "x"),
        ("zes", "z"),
        ("ches", "ch"),
        ("shes", "sh"),
        ("men", "man"),
        ("ies", "y"),
    ),
    "v": (("s", ""), ("ies", "y"), ("es", "e"), ("es", ""), ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", "")),
    "a": (("er", ""), ("est", ""), ("er", "e"), ("est", "e")),
}


def base_forms(word: str) -> Iterator[tuple[str, str]]:
    """Candidates with their part of speech, for a lower-case word. A lexicon decides which exist."""
    for pos, endings in _ENDINGS.items():
        for ending, replacement in endings:
            if word.endswith(ending) and len(word) > len(ending):
                yield word[: -len(ending)] + replacement, pos
