"""The bank codes, tax numbers and register numbers in a list. They catch what a new name hides."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress

from supplier_agent.diligence.sanctions.parties import Party, distinct
from supplier_agent.text.company_names import country_code
from supplier_agent.text.errors import InputError

# A shorter number is often someone else's in another country's register.
_UNIQUE_ANYWHERE = 9
_UNIQUE_IF_UNPLACED = 7
_SHORTEST = 3

# "SWIFT/BIC ABCDDEFF", or the consolidated list's "SWIFT/BIC, ABCDDEFF"; not "SWIFT transfers".
_BIC = re.compile(r"\b(?:SWIFT(?:/BIC)?|BIC)(?i: code)?[,: ]{1,3}([A-Z]{4} ?[A-Z]{2} ?[A-Z0-9]{2})")
# "Tax ID No. 123456 (Oman)" or "RU, 123456" after such a label; not "Passport 123456" or "Aircraft Model 737".
_LABEL = re.compile(
    r"\b(?:(?i:tax id(?:entification)?|(?<!vessel )(?<!aircraft )registration|company(?= n)|commercial registry"
    r"|legal entity(?= n)|enterprise(?= n)|chamber of commerce(?= n)|trade license|registered charity|fiscal code"
    r"|folio mercantil|matricula mercantil|certificate of incorporation|social credit code(?: certificate)?)"
    r"|V\.?A\.?T\.?|R\.?F\.?C\.?|C\.R\.|C\.U\.I\.T\.|C\.I\.F\.|N\.I\.F\.|NIT|RUC|RIF|RTN|FEIN|INN|OGRN|TIN|LE(?= N))"
    r"(?: \(USCCC?\))?(?: (?i:number|no\b\.?|id\b|document|#)){0,2}[ ,:#-]{1,4}"
    r"(?:(?P<before>[A-Z]{2}), )?(?P<number>(?:[A-Z]{1,4}[ .-]?)?\d(?:[A-Z0-9./-]| (?=[A-Z]?\d|[A-Z]\b)){1,40})"
    r"(?: ?\((?P<after>[^()]{2,50})\)|, (?P<last>[A-Z]{2})\b)?"
)
_BARE_NUMBER = re.compile(r"[A-Z]{0,4}\d[A-Z0-9./-]{4,40}")


def identifiers_in(text: str) -> tuple[str, ...]:
    """Read a publisher's remarks, and return terms such as `bic:ABCDDEFF` and `number:123456:Oman`."""
    bics = [f"bic:{code.replace(' ', '')}" for code in _BIC.findall(text)]
    numbers = [
        number_term(found["number"], found["before"] or found["after"] or found["last"] or "")
        for found in _LABEL.finditer(text)
    ]
    return distinct(*bics, *numbers)


def numbers_in(cell: str) -> tuple[str, ...]:
    """Read a cell that is meant for register numbers, with or without their labels."""
    return distinct(*identifiers_in(cell), *(number_term(number, "") for number in _BARE_NUMBER.findall(cell)))


def number_term(number: str, country: str) -> str:
    plain = _plain(number)
    return f"number:{plain}:{country}" if len(plain) >= _SHORTEST else ""


class IdentifierIndex:
    """Answers with the names of the lists. `lacking` names those that were stored without their identifiers."""

    def __init__(self, lists: Mapping[str, Sequence[Party]], lacking: Sequence[str] = ()) -> None:
        self.lacking = tuple(lacking)
        self._bics: dict[str, set[str]] = defaultdict(set)
        self._numbers: dict[str, set[tuple[str, str]]] = defaultdict(set)
        for source, parties in lists.items():
            for term in (term for party in parties for term in party.identifiers):
                self._add(source, term)

    def with_bic(self, bic: str) -> set[str]:
        """Takes a BIC's first 8 characters, or its first 6 where an IBAN gives no more."""
        return set(self._bics.get(bic, ()))

    def with_number(self, number: str, country: str) -> set[str]:
        sources = set()
        for form, prefix in _forms(_plain(number)):
            for source, place in self._numbers.get(form, ()):
                listed_in = _country(place)
                enough = _UNIQUE_ANYWHERE if listed_in else _UNIQUE_IF_UNPLACED
                if len(form) >= enough or listed_in == (prefix or country):
                    sources.add(source)
        return sources

    def _add(self, source: str, term: str) -> None:
        kind, _, rest = term.partition(":")
        if kind == "bic":
            self._bics[rest].add(source)
            self._bics[rest[:6]].add(source)
        else:
            number, _, place = rest.partition(":")
            for form, prefix in _forms(number):
                self._numbers[form].add((source, place or prefix))


def _plain(number: str) -> str:
    return re.sub(r"[\W_]", "", number).upper().lstrip("0")


def _forms(number: str) -> list[tuple[str, str]]:
    """Returns the number, and a VAT number also without its prefix, each with the country that the prefix names."""
    prefix = _country(number[:2]) if re.match(r"[A-Z]{2}\d{7}", number) else ""
    return [(number, ""), (_plain(number[2:]), prefix)] if prefix else [(number, "")]


def _country(place: str) -> str:
    with suppress(InputError):
        return country_code(place)
    return ""
