"""Words that say little about which company is meant, in ASCII and lower case."""

import re
from importlib.resources import files


def _each(text: str, separator: str | None = None) -> list[str]:
    return [part.strip() for part in text.split(separator)]


FILLERS = frozenset(_each("the and of for de del la le les el al du des der die das und et y e di da do dos van"))

# Beside those that cleanco knows.
LEGAL_FORMS = _each(
    """co, company, companies, corp, corporation, inc, incorporated, ltd, limited, llc, limited liability, llp, lp,
    limited partnership, plc, public limited, private limited, pvt, pte, pty, proprietary limited, joint stock,
    joint stock company, open joint stock, closed joint stock, public joint stock, private joint stock, jsc, ojsc, cjsc,
    pjsc, pjs, ao, oao, zao, pao, ooo, tov, too, pat, prat, fgup, gup,
    aktsionernoe obshchestvo, aktsionernoye obshchestvo,
    otkrytoe, otkrytoye, zakrytoe, zakrytoye, publichnoe, publichnoye, obshchestvo s ogranichennoi otvetstvennostyu,
    obshchestvo s ogranichennoy otvetstvennostyu, tovaristvo z obmezhenoyu vidpovidalnistyu,
    aktiengesellschaft, gesellschaft mit beschrankter haftung, gesellschaft mbh, mbh, kommanditgesellschaft,
    offene handelsgesellschaft, eingetragener verein, societas europaea, aktiebolag, aktiebolaget, aktieselskab,
    aksjeselskap, anpartsselskab, osakeyhtio, naamloze vennootschap, besloten vennootschap,
    societe anonyme, societe a responsabilite limitee, societe par actions simplifiee, compagnie, cie,
    sociedad anonima, sociedad limitada, sociedad de responsabilidad limitada, sociedad por acciones simplificada,
    sociedad en comandita, de capital variable, empresa unipersonal, compania, cia, limitada, ltda, sa de cv, sapi,
    s de rl, s en c, s en cs, sca, scs, eu, eirl, sac, sociedade anonima, sociedade limitada, companhia,
    societa per azioni, societa a responsabilita limitata, spolka akcyjna, spolka z ograniczona odpowiedzialnoscia,
    sp z oo, akciova spolecnost, spolecnost s rucenim omezenym, anonim sirketi, limited sirketi, sti,
    societate cu raspundere limitata, societatea cu raspundere limitata, societate pe actiuni,
    korlatolt felelossegu tarsasag, drustvo s ogranicenom odgovornoscu,
    sabiedriba ar ierobezotu atbildibu, uzdaroji akcine bendrove, osauhing, kabushiki kaisha, kabushiki gaisha, kk,
    youxian gongsi, gufen youxian gongsi, sendirian berhad, berhad, sdn, bhd, perseroan terbatas, tbk,
    free zone, free zone establishment, fze, fzc, fzco, fz, fzllc, dmcc, wll, sal, saog, saoc, psc, bsc""",
    ",",
)

# What a group adds to its name, or drops from it, without becoming someone else.
GENERIC = frozenset(
    _each(
        """group groupe grupo gruppe gruppa gruppo holding holdings international global worldwide trading trade
        enterprise enterprises services service industries industry branch office representative division subsidiary
        head headquarters overseas offshore partners associates europe asia africa america americas middle east"""
    )
)

# What a company does, which people leave out when they name it.
TRADES = frozenset(
    _each(
        """aerospace air aircraft airlines airways automation aviation bank banking capital cargo chemical chemicals
        commercial communication communications computer construction consulting defense design development digital
        electric electrical electronic electronics energy engineering equipment export finance financial gas heavy
        import industrial information instruments insurance investment investments lab laboratories leasing lines
        logistics machinery management manufacturing marine maritime media metal metals microelectronics mining mobile
        motor motors network networks oil petrochemical petroleum pharmaceutical power research resources science
        security semiconductor shipbuilding shipping software solutions steel systems technologies technology telecom
        telecommunications transport travel"""
    )
)

# Everyday words that lead the names of many companies, although few of those are listed.
COMMON_WORDS = frozenset(
    _each(
        """access action active advance advanced alliance allied alpha amber anchor apollo apple arrow asian assembly
        atlantic atlas aurora banco banque beacon better black bridge bright capitol cardinal caribbean castle cedar
        central century classic cloud coastal combine commander concord connect continental coral cosmos creative
        crown cruise crystal delta diamond digital direct dolphin dragon dream dynamic eagle earth eastern efficient
        elite emerald empire energy experts express external falcon federal first flight focus forest former fortune
        fourth fresh friends frontier fusion future galaxy gamma gateway general genesis giant globe golden grand
        great green harbor harbour harmony heritage honor horizon ideal imperial impulse infinity infrastructure
        inner islamic island jupiter kings korean leader liberty light lotus lucky magic major marble master matrix
        mercury meridian metro ministry modern moment mountain national nationwide nature noble north northern
        nuclear oasis ocean omega orange orbit orient oriental orion oyster pacific panda paradise patriot pearl
        perfect phoenix pioneer planet platinum polar political popular positive precision premier premium prestige
        prime professionals progress proper proven pulse quality quantum rainbow rapid reach regal reliable river
        royal running russian safety saturn score select shine sigma silver smart smile solar south southeast
        southern special spectrum spring standard stars sterling stone strategic summit sunny sunrise sunshine super
        superior supreme sustainable swift synergy target techno tiger titan total tractor trans triangle trust
        ultimate union unique united unity universal urban valley vector venture victory vision wealth western white
        working world zenith"""
    )
)

_SPELLINGS = """international intl; manufacturing mfg; brothers bros; national natl; association assn assoc;
    department dept; management mgmt mgt; services svcs; service svc; group grp; holdings hldgs; holding hldg;
    technology tech; engineering eng engg; saint st; center centre ctr; organization organisation org; bank bk;
    university univ; institute inst; laboratories labs; government govt; development dev; defense defence;
    1 one first 1st; 2 two second 2nd ii; 3 three third 3rd iii; 4 four fourth 4th iv; 5 five fifth 5th;
    6 six sixth 6th vi; 7 seven seventh 7th vii; 8 eight eighth 8th viii; 9 nine ninth 9th ix; 10 ten tenth 10th;
    11 eleven xi; 12 twelve xii; 13 thirteen xiii; 14 fourteen xiv; 15 fifteen xv; 16 sixteen xvi; 17 seventeen xvii;
    18 eighteen xviii; 19 nineteen xix; 20 twenty xx; 30 thirty; 40 forty fourty; 50 fifty; 60 sixty;
    70 seventy; 80 eighty; 90 ninety; 100 hundred"""
_USUAL_SPELLING = {word: _each(line)[0] for line in _each(_SPELLINGS, ";") for word in _each(line)}
_TENS = _each("twenty thirty forty fourty fifty sixty seventy eighty ninety")
_UNITS = _each("one two three four five six seven eight nine")
PHRASES = {"united states": "us", "united kingdom": "uk", "united arab emirates": "uae"} | {
    f"{ten} {unit}": _USUAL_SPELLING[ten][0] + _USUAL_SPELLING[unit] for ten in _TENS for unit in _UNITS
}

# Centres of trade that name neither a region nor a time zone.
_CITIES = """abu dhabi, sharjah, jeddah, dammam, doha, manama, kuwait city, tel aviv, alexandria, tangier, abuja,
    cape town, durban, pretoria, mombasa, mumbai, new delhi, chennai, bangalore, bengaluru, hyderabad, pune, lahore,
    shenzhen, guangzhou, dalian, qingdao, ningbo, xiamen, wuhan, chengdu, hangzhou, nanjing, suzhou, dandong, yokohama,
    nagoya, hanoi, ho chi minh city, penang, surabaya, wellington, rotterdam, the hague, antwerp, frankfurt, munich,
    cologne, dusseldorf, stuttgart, geneva, basel, lugano, lyon, marseille, milan, turin, genoa, naples, seville,
    bilbao, gothenburg, krakow, gdansk, limassol, piraeus, edinburgh, glasgow, saint petersburg, st petersburg, odessa,
    san francisco, san diego, houston, dallas, miami, boston, seattle, atlanta, philadelphia, montreal, ottawa,
    calgary, guadalajara, medellin, cali, cartagena, quito, panama city, brasilia"""
_COMPASS = re.compile(r"(north|south|east|west|ern|central|capital|[ -])+", re.IGNORECASE)  # Names no one place.


def usual(word: str) -> str:
    return _USUAL_SPELLING.get(word, word)


def legal_forms() -> list[str]:
    from cleanco.termdata import terms_by_country, terms_by_type

    known = [*terms_by_type.values(), *terms_by_country.values()]
    return LEGAL_FORMS + [term for terms in known for term in terms]


def place_names() -> list[str]:
    """Lists the countries and their regions from ISO 3166, and the cities that name a time zone."""
    import pycountry

    countries = [getattr(country, "common_name", country.name) for country in pycountry.countries]
    regions = [region.name for region in pycountry.subdivisions if not _COMPASS.fullmatch(region.name)]
    zones = files("tzdata").joinpath("zones").read_text().split()
    cities = [zone.rpartition("/")[2] for zone in zones if "/" in zone]
    return [*countries, *regions, *cities, *_each(_CITIES, ","), "UK", "US", "USA", "UAE", "HK"]
