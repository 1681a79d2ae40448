"""Which language a text is in. In doubt, English: a name or a formula mustn't send a text to another model."""

import re
from functools import cache

from ontokin.language.words import frequencies, lower_words

ENGLISH = "en"
_SAMPLE = 600
_NOT_LATIN = re.compile(r"[^\W\d_\x00-\u024f\u1e00-\u1eff]")
_GRAMMAR = frozenset({"the", "and", "that", "which", "with", "from", "this", "having", "any", "by", "its", "it"})
_FAMILIAR = 2e-6
_CLEAR_LEAD = 8.0  # in log-probability


def language_of(text: str) -> str:
    middle = max(0, len(text) // 2 - _SAMPLE // 2)
    text = text[middle : middle + _SAMPLE]
    words = [word for word in lower_words(text) if not word[0].isdigit()]
    other_script = not text.isascii() and len(_NOT_LATIN.findall(text)) * 3 > sum(map(len, words)) > 0
    grammatical = sum(map(_GRAMMAR.__contains__, words)) >= max(3, len(words) / 20)  # for jargon
    if not other_script and (len(words) < 3 or grammatical or _share_known(words, ENGLISH) >= 0.75):
        return ENGLISH
    import py3langid

    ranked = py3langid.rank(text)
    if other_script:
        likely = [str(language) for language, _ in ranked if language != ENGLISH][:3]
        return max(likely, key=lambda language: _share_known(words, language))
    lead = ranked[0][1] - dict(ranked)[ENGLISH]
    # Latin names and jargon are rare in every language, so the words must also be common in the one found.
    for language, _ in ranked[:3] if lead > 0 else ():
        if frequencies(language) and _share_known(words, language) > max(0.5, _share_known(words, ENGLISH) + 0.15):
            return str(language)
    unlisted = not frequencies(ranked[0][0]) and ranked[0][0] != "la"
    return (
        str(ranked[0][0])
        if lead > _CLEAR_LEAD * (1 if unlisted else 6) and len(words) >= 8 and _share_known(words, ENGLISH) < 0.35
        else ENGLISH
    )


def _share_known(words: list[str], language: str) -> float:
    return sum(map(_familiar(language).__contains__, words)) / len(words)


@cache
def _familiar(language: str) -> frozenset[str]:
    return frozenset(word for word, frequency in frequencies(language).items() if frequency > _FAMILIAR)
