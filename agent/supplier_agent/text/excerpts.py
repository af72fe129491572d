"""Picks the sentences of a passage that bear on a rule or a question, by the words that they share."""

import re

SENTENCE_END = re.compile(r"(?<=[a-z0-9)%][.!?])\s+(?=[A-Z“\"(])|\n+")
_COMMON = re.compile(
    r"about|after|all|already|an[dy]|are|before|but|can|could|did|does|for|from|get|ha[sd]|have|how|its|many"
    r"|may|much|must|needs?|not|off|our|please|should|that|the[mny]?|there|this|too"
    r"|was|what|when|where|which|who|why|will|with|would|your?"
)


def stems(text: str) -> set[str]:
    """Gives the figures, and the first letters of the words that carry meaning."""
    words = re.findall(r"\d[\d,.]*\d|[^\W\d]{3,}", text.casefold())
    return {word.removesuffix("s")[:5] for word in words if not _COMMON.fullmatch(word)}


def deciding_sentence(passage: str, rule: str) -> str:
    """Picks the sentence that shares most with the rule's own words. A shared figure counts most."""
    wanted = stems(rule)
    sentences = [sentence for sentence in SENTENCE_END.split(passage.strip()) if sentence.strip()] or [""]
    return max(sentences, key=lambda each: sum(3 if stem[0].isdigit() else 1 for stem in stems(each) & wanted))


def best_sentences(passage: str, question: str) -> str:
    """Picks the best sentence, and a second if that has words of the question which the first lacks."""
    first = deciding_sentence(passage, question)
    before, _, after = passage.partition(first) if first else ("", "", "")
    second = deciding_sentence(f"{before}\n{after}", question)
    if not (stems(question) - stems(first)) & stems(second):
        return first
    return f"{second} … {first}" if second in before else f"{first} … {second}"


def is_close(text: str, question: str) -> bool:
    """Says whether the text has half of the question's words, or three of them."""
    wanted = stems(question)
    shared = len(wanted & stems(text))
    return shared > 0 and shared >= min(len(wanted) / 2, 3)
