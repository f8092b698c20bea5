"""The `readability` critic: sentence length, and the Flesch-Kincaid grade of English prose."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from pydantic import PositiveFloat, PositiveInt

from hookwright import CritiqueResult, Data, hookimpl
from hookwright_builtins.validators.common import plain

_MIN_WORDS = 20  # below this, one long word moves the grade by years
_CONFIDENT_WORDS = 200
_MAX_SUGGESTIONS = 5

_NOT_PROSE = re.compile(r"`[^`]*`|<[^<>]*>|\]\([^()]*\)|https?://\S+")
_FIELD = r"[\w-]+:\s"
_BLOCK_START = re.compile(rf"\s*(?:[-*+]\s|\d+[.)]\s|[#|]|{_FIELD}|\W*$)")
_TOKEN = re.compile(r"(?P<word>[^\W\d_]+(?:['’.-][^\W\d_]+)*)|[.!?。][\"'”’)*_]*(?!\S)")
_ABBREVIATIONS = frozenset({"dr", "e.g", "i.e", "mr", "mrs", "ms", "prof", "vs"})
_VOWELS = re.compile(r"[aeiouy]+")
_SILENT_END = re.compile(r"(?:[^aeiouyl]e|[aeiouy]le|[^aeiouytd]ed|[^aeiouycgszxh]es)$")


class ReadabilitySettings(Data):
    max_grade: PositiveFloat = 12
    max_sentence_words: PositiveInt = 30


class _Sentence(NamedTuple):
    line: int
    words: list[str]


def _prose_lines(text: str) -> Iterator[tuple[int, str]]:
    fenced = False
    for number, line in enumerate(text.split("\n"), 1):
        fence = line.lstrip().startswith(("```", "~~~"))
        fenced ^= fence
        code = fenced or fence or line.startswith(("    ", "\t", "|"))
        yield number, "" if code else _NOT_PROSE.sub(" ", line)


def _sentences(text: str) -> list[_Sentence]:
    """Sentences end at their punctuation, and with their paragraph, heading or list item."""
    sentences: list[_Sentence] = []
    ended = True
    for number, line in _prose_lines(text):
        ended = ended or bool(_BLOCK_START.match(line))
        for token in _TOKEN.finditer(line):
            if not token["word"]:
                ended = ended or sentences[-1].words[-1] not in _ABBREVIATIONS
                continue
            if ended:
                sentences.append(_Sentence(number, []))
            sentences[-1].words.append(token["word"].lower())
            ended = False
        ended = ended or line.startswith("#")
    return sentences


@lru_cache(maxsize=20_000)
def _syllables(word: str) -> int:
    return max(1, len(_VOWELS.findall(word)) - bool(_SILENT_END.search(word)))


def _grade(words: list[str], sentences: int) -> float | None:
    if len(words) < _MIN_WORDS or sum(map(str.isascii, words)) < len(words) / 2:
        return None
    syllables = sum(map(_syllables, words))
    return round(max(0, 0.39 * len(words) / sentences + 11.8 * syllables / len(words) - 15.59), 1)


class Readability:
    """Points out long sentences, and English prose that is hard to read."""

    settings: ReadabilitySettings

    @hookimpl
    def critique(self, text: str) -> CritiqueResult:
        limits = self.settings
        sentences = _sentences(plain(text))
        words = [word for sentence in sentences for word in sentence.words]
        grade = _grade(words, len(sentences))
        long = [s for s in sentences if len(s.words) > limits.max_sentence_words]
        longest = sorted(long, key=lambda s: -len(s.words))[:_MAX_SUGGESTIONS]
        suggestions = [
            f"Split the sentence of {len(s.words)} words on line {s.line}." for s in sorted(longest)
        ]
        feedback = "Too little English prose to grade."
        if grade is not None:
            feedback = f"Reading grade {grade:g}; the aim is at most {limits.max_grade:g}."
            if grade > limits.max_grade:
                suggestions.append("Use shorter words and shorter sentences.")
        if long:
            feedback += f" Sentences over {limits.max_sentence_words} words: {len(long)}."
        return CritiqueResult(
            critic="readability",
            feedback=feedback,
            suggestions=suggestions,
            needs_improvement=bool(suggestions),
            confidence=min(1, len(words) / _CONFIDENT_WORDS),
            metadata={"grade": grade, "words": len(words), "sentences": len(sentences)},
        )
