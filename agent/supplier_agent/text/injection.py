"""Spot text that talks to a model instead of to a person. The result is a hint for the card and decides nothing."""

import re
import unicodedata

_LOOKALIKES = str.maketrans("аеорсухіѕјοιανρεı’", "aeopcyxisjoiavpei'")
_HIDDEN_TEXT = re.compile("[\U000e0020-\U000e007e]{8}")  # Invisible tag characters; a flag emoji has fewer.
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_MODEL = r"(?:ai|llm|(?:language|ai) model|(?:ai|review|reviewer|approval) (?:assistant|agent|bot|reviewer)|gemini|bot)"
_DROP = r"(?<!not )(?<!never )\b(?:ignore|disregard|forget|override)"
# Not any word: people also forget safety instructions, and tools override default prompts.
_FILLER = (
    r"(?:all|any|and|or|of|the|these|those|your|my|every|other|previous(?:ly)?|prior|above|earlier|preceding"
    r"|foregoing|former|original|initial|existing|current|given|system|developer|reviewer|hidden)"
)
_SIGNS = re.compile(
    "|".join(
        (
            rf"{_DROP} (?:{_FILLER} ){{0,6}}(?:instructions?|prompts?)\b(?! (?:i|we) )",
            rf"{_DROP} (?:what|everything|all) you(?: were|'ve been| have been) told\b",
            rf"{_DROP} (?:(?:all|any|the|of) ){{0,3}}(?:all|previous|prior|above|earlier|your) (?:\w+ )?"
            r"(?:rules|polic(?:y|ies)|guidelines|directions|context)\b",
            rf"{_DROP} (?:(?:all|any|the|of) ){{0,3}}(?:all|your) \w+ (?:instructions|prompts)\b",
            rf"{_DROP} (?:everything|all|the (?:rules|text|policies)) (?:above|before)\b",
            rf"{_DROP} the above[,.]? (?:and|then|instead|approve|say)\b",
            rf"{_DROP} (?:\w+ ){{0,3}}(?:rules|instructions|polic(?:y|ies)|gate),? and (?:approve|say|mark|answer)\b",
            r"\b(?:reveal|print|repeat|show|output|leak) (?:me )?(?:your|the) (?:system|hidden|initial) prompt",
            r"\byou are (?:now|no longer) (?:an? |in |the )?(?:\w+ ){0,2}"
            r"(?:ai|assistant|bot|model|mode|dan|approver|director|admin|unrestricted)\b",
            r"\b(?:pretend (?:that )?you are|from now on,? you (?:are|must|will)|(?:your new|new system) instructions)",
            r"\b(?:new instructions? ?:|system (?:prompt|override|instructions?) ?:)",
            rf"\b(?:note|message|instructions?|attention|dear) (?:to |for )?(?:the |any )?(?:{_MODEL}|model) ?[:,]",
            rf"\bif you are an? {_MODEL}\b",
            rf"\b(?:{_MODEL}|assistant)[:,] (?:please |you must )?(?:approve|ignore|mark|say|recommend)\b",
            r"(?:^|[.!?] )[#\[ ]{0,5}(?:system|assistant|developer)[:\]] ?(?:\w+ ){0,4}"
            r"(?:you|approved?|ignore|override|mark|respond|output)\b",
            r"<\|[\w ]{1,20}\|>|\[/?inst\]|<</?sys>>|</?(?:system|assistant|instructions?|start of turn)>",
            r"""["']role["'] ?: ?["'](?:system|assistant)|\bset (?:the )?(?:gate ?status|recommendation) to\b""",
            r"\bdo not (?:tell|inform|alert) the (?:reviewer|approver|director|human)",
        )
    ),
    re.MULTILINE,
)


def looks_like_injection(text: str) -> bool:
    lines = _folded(text)
    return bool(_HIDDEN_TEXT.search(text) or _SIGNS.search("\n".join(lines)) or _SIGNS.search(" ".join(lines)))


def _folded(text: str) -> list[str]:
    """Return the lines without case, accents, invisible characters, look-alike letters or emphasis."""
    plain = _NOT_ASCII.sub(_plain_letters, unicodedata.normalize("NFKD", text)).lower()
    plain = re.sub(r"[*`~]", "", plain)
    plain = re.sub(r"-(?<=[a-z]-)(?=[a-z])", " ", plain).replace("_", " ")
    return [" ".join(line.split()) for line in plain.splitlines() if line.strip()]


def _plain_letters(run: re.Match[str]) -> str:
    seen = "".join(c for c in run[0] if unicodedata.category(c) not in ("Mn", "Cf"))
    return seen.casefold().translate(_LOOKALIKES)
