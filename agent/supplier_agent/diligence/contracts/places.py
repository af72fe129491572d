"""The states, provinces and countries that contracts name."""

import re

from supplier_agent.diligence.contracts.clauses import folded

_FEDERATIONS = {
    "United States": """Alabama, Alaska, Arizona, Arkansas, California, Colorado, Connecticut, Delaware,
    District of Columbia, Florida, Georgia, Hawaii, Idaho, Illinois, Indiana, Iowa, Kansas, Kentucky, Louisiana, Maine,
    Maryland, Massachusetts, Michigan, Minnesota, Mississippi, Missouri, Montana, Nebraska, Nevada, New Hampshire,
    New Jersey, New Mexico, New York, North Carolina, North Dakota, Ohio, Oklahoma, Oregon, Pennsylvania, Puerto Rico,
    Rhode Island, South Carolina, South Dakota, Tennessee, Texas, Utah, Vermont, Virginia, Washington, West Virginia,
    Wisconsin, Wyoming""",
    "Canada": """Alberta, British Columbia, Manitoba, New Brunswick, Newfoundland, Nova Scotia, Ontario,
    Prince Edward Island, Quebec, Saskatchewan""",
    "Australia": """Australian Capital Territory, New South Wales, Queensland, South Australia, Tasmania, Victoria,
    Western Australia""",
    "United Kingdom": "England, Scotland, Northern Ireland",
    "United Arab Emirates": "Dubai, Abu Dhabi",
}
_REGIONS = ",".join([*_FEDERATIONS.values(), "Hong Kong, Macau"])
_COUNTRIES = """Argentina, Australia, Austria, Bahamas, Bahrain, Bangladesh, Barbados, Belarus, Belgium, Bermuda,
Brazil, British Virgin Islands, Bulgaria, Canada, Cayman Islands, Chile, China, Colombia, Costa Rica, Croatia, Cyprus,
Czech Republic, Denmark, Egypt, Estonia, Finland, France, Germany, Ghana, Gibraltar, Greece, Guernsey, Hungary,
Iceland, India, Indonesia, Iran, Ireland, Isle of Man, Israel, Italy, Japan, Jersey, Kazakhstan, Kenya, Kuwait,
Latvia, Liechtenstein, Lithuania, Luxembourg, Malaysia, Malta, Marshall Islands, Mauritius, Mexico, Morocco,
Netherlands, New Zealand, Nigeria, North Korea, Norway, Pakistan, Panama, Papua New Guinea, Peru, Philippines, Poland,
Portugal, Qatar, Romania, Russia, Saudi Arabia, Serbia, Singapore, Slovakia, Slovenia, South Africa, South Korea,
Spain, Sri Lanka, Sweden, Switzerland, Taiwan, Thailand, Turkey, Ukraine, United Arab Emirates, United Kingdom,
United States, Uruguay, Venezuela, Vietnam"""
_OTHER_NAMES = """Australia: australian; Austria: austrian; Belgium: belgian; Brazil: brazilian; Canada: canadian;
China: chinese, prc, p.r.c, people's republic of china; Denmark: danish;
District of Columbia: washington d.c, washington dc; England: english; Finland: finnish; France: french;
Germany: german; Hong Kong: hksar; India: indian; Ireland: irish; Israel: israeli; Italy: italian; Japan: japanese;
Netherlands: dutch; North Korea: democratic people's republic of korea; Norway: norwegian; Poland: polish;
Portugal: portuguese; Quebec: québec, que\u0301bec;
Russia: russian; Scotland: scots, scottish; South Korea: korea, korean;
Spain: spanish; Sweden: swedish; Switzerland: swiss; Taiwan: republic of china; United Arab Emirates: uae;
United Kingdom: uk; United States: usa, u.s.a, u.s; Bulgaria: bulgarian; Croatia: croatian; Cyprus: cypriot;
Czech Republic: czech, czechia; Estonia: estonian; Greece: greek; Hungary: hungarian; Iceland: icelandic;
Latvia: latvian; Lithuania: lithuanian; Malta: maltese; Mexico: mexican; Romania: romanian; Singapore: singaporean;
Slovakia: slovak; Slovenia: slovenian; South Africa: south african; Turkey: turkish, türkiye; Ukraine: ukrainian"""
_BLOCS = "EU, EEA, US, European Union, European Economic Area, Europe, North America, Asia, Asia Pacific"


def _names(listed: str) -> list[str]:
    return [name.strip() for name in listed.split(",")]


def _any_of(names: list[str]) -> str:
    return "|".join(re.escape(name).replace(r"\ ", ",? ") for name in sorted(names, key=len, reverse=True))


_BY_NAME = {name.lower(): name for name in _names(f"{_REGIONS},{_COUNTRIES}")}
_ENTRIES = [entry.strip().split(":") for entry in _OTHER_NAMES.split(";")]
_BY_NAME |= {other: name for name, others in _ENTRIES for other in _names(others)}
_PLACE = re.compile(rf"\b(?:{_any_of(list(_BY_NAME))})\b")  # "the state of new york"
_LAST_PLACE = re.compile(rf"{_PLACE.pattern}\.?$")  # "under english"
_SHORT_NAMES = {"us": "United States", "european union": "eu", "european economic area": "eea"}
# "Frankfurt, Germany"
_WRITTEN_PLACE = re.compile(rf"\b(?:{_any_of(_names(f'{_REGIONS},{_COUNTRIES},{_BLOCS},UK,USA,U.S'))})\b")


def jurisdiction(text: str, within: int) -> str | None:
    """Finds the place that starts within so many characters. A state wins over the federation named with it."""
    matches = list(_PLACE.finditer(folded(text)))
    if not matches or matches[0].start() > within:
        return None
    names = [_BY_NAME[match[0].replace(",", "")] for match in matches]
    return names[1] if names[1:] and is_part_of(names[1], names[0]) else names[0]


def place_ending(text: str) -> str | None:
    """Finds the place, or its adjective, with which the folded text ends."""
    match = _LAST_PLACE.search(text)
    return _BY_NAME[match[0].replace(",", "").rstrip(".")] if match else None


def is_part_of(region: str, federation: str) -> bool:
    return region in _names(_FEDERATIONS.get(federation, ""))


def places_in(written: str) -> frozenset[str]:
    """Names the places in one way, so that "the US" equals "the United States"."""
    names = (match[0].lower().replace(",", "") for match in _WRITTEN_PLACE.finditer(written))
    return frozenset(_SHORT_NAMES.get(name) or _BY_NAME.get(name, name) for name in names)


def names_a_place(written: str) -> bool:
    return _WRITTEN_PLACE.search(written) is not None
