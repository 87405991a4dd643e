"""Words and turns of phrase so common in prose that they seldom mean the term that happens to share their name."""

import re

# Singular nouns, adjectives and verbs of general and scientific English, some added for their false matches in CRAFT.
# Names of organs, symptoms and substances are left out, however common they are.
_WORDS = """
    ability absence access accession account act action active activity addition advance affect agent aim alone
    amount analysis animal appearance application approach area arranged arrangement article aspect assay
    assembly association attempt average axis back background balance band bar base basis bearing block body
    border bottom boundary box branch break bred bridge bundle call cap capacity case category cause center
    central centre chain change character check choice class close cluster code cold collection column
    combination common community comparison complete complex component composition concentration condition
    conflict connection content context contrast core count course cover cross current cut cycle dark data death
    decrease deficiency deficient degree dense density description design detail determination develop developed
    developing development developmental device difference digital direct direction display dissociated distal
    distance distribution division dorsal double down downstream drive dry early edge effect element end entity
    entry environment error event evidence example experiment extend extended extension extensive extent extreme
    factor failure fall family fast feature field figure file fit fixed flat flow focus fold force form
    formation fraction fragment frame free front function gain gap general generation grade group guide half
    hard heavy high history hold hot image impact inactive increase index individual information inner input
    inside instance interest interval issue item junction key kind lack large late lateral layer leader length
    level life light limit line linear link list load local location long loop loss low main major margin
    marginal mark marked marking mass match material matter mean measure mechanism medial medium member method
    middle minor mode model module movement nature network note number object observation off open operation
    order organism organization origin outer outline output outside pair panel part passage path pattern peak
    period phase piece place plane plate point pool population portion position positional potential power
    presence present primary probe problem procedure process product production profile program projection
    property proximal quality quiet radial range rate ratio reaction read reading record reference region
    relation release report response rest result return reverse ring rise role round row rule run sample scale
    score screen search section segment sense series set shape sheet shift short side sign signal simple single
    site size slow small soft sort source space span spot stage standard start state status step stock stop
    storage store strain strong structure study subject substance support surface switch system table tag
    tangential target technique term test thick thin time tip top total trace track transition treatment trial
    turn type unit up upstream use value variation ventral version view volume wall warm wave way weak web
    weight whole wide width window work yield zone"""
EVERYDAY = frozenset(_WORDS.split())

_IDIOMS = {
    "hand": r"(on the (one|other)|at|by) @",
    "face": r"at @ value",
    "heart": r"at the @ of",
    "thumb": r"rule of @",
    "eye": r"(naked|by) @",
    "arm": r"(long|short|chromosome|treatment|control|placebo|study|[pq]) @",
}
IDIOMS = {
    word: re.compile(rf"\b({source.replace('@', word)})\b".replace(" ", r"\s"), re.IGNORECASE)
    for word, source in _IDIOMS.items()
}
_REACH = 14


def is_idiom(text: str, start: int, end: int) -> bool:
    """
    >>> is_idiom("On the other hand, she", 13, 17), is_idiom("her left hand", 9, 13)
    (True, False)
    """
    idiom = IDIOMS.get(text[start:end])
    return bool(idiom and idiom.search(text, max(0, start - _REACH), end + _REACH))
