"""Which spellings are the same name."""

import re
import unicodedata
from functools import lru_cache

# The name, its codes in capitals, and what else people call it.
_COUNTRIES = """
United States, US, USA, United States of America, America; United Kingdom, UK, GB, GBR, Britain, Great Britain, British;
Canada, CA, Canadian; Australia, AU, Australian; New Zealand, NZ; Germany, DE, German, Deutschland;
France, FR, French; Spain, ES, España; Italy, IT;
Netherlands, NL, Holland; Belgium, BE; Switzerland, CH; Austria, AT; Ireland, IE; Portugal, PT; Sweden, SE;
Norway, NO; Denmark, DK; Finland, FI; Poland, PL; Czechia, CZ, Czech Republic; Greece, GR; Turkey, TR, Türkiye;
Japan, JP, Japanese; South Korea, KR, Korea, Republic of Korea; China, CN; India, IN; Singapore, SG; Mexico, MX;
Brazil, BR, Brasil; Argentina, AR; Chile, CL; South Africa, ZA; United Arab Emirates, AE, UAE; Israel, IL
"""
_STATES = """
Alabama, AL; Alaska, AK; Arizona, AZ; Arkansas, AR; California, CA; Colorado, CO; Connecticut, CT;
Delaware, DE; District of Columbia, DC, Washington DC; Florida, FL; Georgia, GA; Hawaii, HI; Idaho, ID;
Illinois, IL; Indiana, IN; Iowa, IA; Kansas, KS; Kentucky, KY; Louisiana, LA; Maine, ME; Maryland, MD;
Massachusetts, MA; Michigan, MI; Minnesota, MN; Mississippi, MS; Missouri, MO; Montana, MT; Nebraska, NE;
Nevada, NV; New Hampshire, NH; New Jersey, NJ; New Mexico, NM; New York, NY; North Carolina, NC;
North Dakota, ND; Ohio, OH; Oklahoma, OK; Oregon, OR; Pennsylvania, PA; Rhode Island, RI; South Carolina, SC;
South Dakota, SD; Tennessee, TN; Texas, TX; Utah, UT; Vermont, VT; Virginia, VA; Washington, WA;
West Virginia, WV; Wisconsin, WI; Wyoming, WY
"""
_WEEKDAYS = """
Monday, Mon; Tuesday, Tue, Tues; Wednesday, Wed; Thursday, Thu, Thur, Thurs; Friday, Fri; Saturday, Sat;
Sunday, Sun
"""
_CARDS = "American Express, Amex; Mastercard, Master Card; Visa"
WORD = re.compile(r"[^\W_]+|&")


def _family(table: str) -> dict[str, list[str]]:
    rows = ([spelling.strip() for spelling in row.split(",")] for row in table.split(";"))
    return {name: spellings for name, *spellings in rows}


# Closed sets of names, each name with its other spellings.
FAMILIES = [_family(_COUNTRIES), _family(_STATES), _family(_WEEKDAYS), _family(_CARDS)]


@lru_cache(maxsize=8192)
def fold(word: str) -> str:
    """Without case, accents or a plural ending."""
    letters = unicodedata.normalize("NFKD", word.casefold())
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    if plain == "&":
        return "and"
    return plain[:-1] if len(plain) > 3 and plain.endswith("s") and not plain.endswith("ss") else plain


def folded(name: str) -> tuple[str, ...]:
    return tuple(fold(word) for word in WORD.findall(name))


# A two-letter code can be a state or a country, so only the names around it can settle it.
_USUAL = {
    folded(spelling): folded(name)
    for family in FAMILIES
    for name, spellings in family.items()
    for spelling in spellings
    if len(spelling) > 2 or spelling in ("US", "UK")
}
_ROWS = [set(map(folded, (name, *spellings))) for family in FAMILIES for name, spellings in family.items()]


def name_key(name: str) -> tuple[str, ...]:
    """Equal for "USA" and "United States", and for "paid_search" and "Paid Search"."""
    words = folded(name)
    return _USUAL.get(words, words)


def are_spellings_of_one_name(one: str, other: str) -> bool:
    """Looser than `name_key`: "CA" is a spelling of California, and of Canada too."""
    pair = {folded(one), folded(other)}
    return len(pair) == 1 or any(pair <= row for row in _ROWS)
