"""Words of a text, their stems, and how rare they are."""

import math
import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_MARKS = "\u0300-\u036f\u0900-\u0963\u0980-\u0dff\u064b-\u065f"
WORD = re.compile(rf"[{_UNSPACED}]|\d+(?:[.,]\d+)+|(?:[^\W_{_UNSPACED}]|[{_MARKS}])+")
_ASCII_WORD = re.compile(r"\d+(?:[.,]\d+)+|[A-Za-z0-9]+", re.ASCII)
_SENTENCE_END = re.compile(r"(?<=[.!?…])(?<!\b[A-Za-zА-Яа-я]\.)[\"'»”)]*\s+(?=[^a-zа-я])|(?<=[。！？])|\n\s*\n")  # noqa: RUF001
_RAREST = 1e-7

STOP_WORDS = frozenset(
    """a about above after again against all also although am among an and any are as at be because been
    before being below between both but by can could d did do does doing down during each either etc few for
    from further had has have having he her here hers herself him himself his how however i if in into is it
    its itself just ll m may me might more most much must my neither no nor not of off often on once one only
    onto or other our ours out over own re s same shall she should since so some such t than that the their
    theirs them themselves then there therefore these they this those though through thus to too under until
    up upon us ve very via was we were what when where whether which while who whom whose why will with within
    without would yet you your а без бы был была были было быть в во вокруг для до его ее если же за и из или
    их к как ко когда которая которое которые который либо между на над не ни но о об однако около он она они
    оно от перед по под после при про ради с со среди так также то тоже у хотя через что чтобы это эта эти
    этот""".split()  # noqa: RUF001, SIM905
)


def pattern_for(text: str) -> re.Pattern[str]:
    return _ASCII_WORD if text.isascii() else WORD


def lower_words(text: str) -> list[str]:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("ё", "е")  # noqa: RUF001
    return pattern_for(text).findall(text.lower())


def sentences(text: str) -> list[str]:
    return [sentence for part in _SENTENCE_END.split(text) if (sentence := part.strip())]


def sentence_starts(text: str) -> list[int]:
    return [0, *(end.end() for end in _SENTENCE_END.finditer(text))]


@cache
def stemmer(language: str) -> Callable[[str], str]:
    """Snowball's, where it has the language."""
    import Stemmer

    try:
        return lru_cache(1 << 18)(Stemmer.Stemmer(language, 0).stemWord)
    except KeyError:
        return str


def rarity(word: str, language: str) -> float:
    """From about 0.2 for "the" to 1, by the word's frequency in the language at large and not in any one collection."""
    return math.log(frequencies(language).get(word, _RAREST)) / math.log(_RAREST)


@cache
def frequencies(language: str) -> dict[str, float]:
    import wordfreq

    return wordfreq.get_frequency_dict(language, "small") if language in wordfreq.available_languages("small") else {}


@cache
def lemmatizer(language: str) -> Callable[[str], str]:
    import simplemma

    try:
        simplemma.lemmatize("a", lang=language)
    except ValueError:
        return str

    @lru_cache(1 << 18)
    def lemma(word: str) -> str:
        return word if word in STOP_WORDS or not word else folded(simplemma.lemmatize(word, lang=language))

    return lemma


def folded(word: str) -> str:
    return "".join(lower_words(word.casefold()))
