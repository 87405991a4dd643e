"""The forms of an English word, from the one written to the stem that its whole family shares.

A suffix rule applies only if it gives a word that the ontologies use, which keeps most false relatives apart.
"""

import re
from collections.abc import Mapping
from hashlib import blake2b

from msgspec import Struct
from msgspec.structs import replace

from kgrec.text.tokens import base_form, stem

PREPOSITIONS = frozenset({"of", "in"})
COPULAS = frozenset({"is", "are", "was", "were"})
# A phrase may add or drop these: "anomalies of the ear", "her nails were hypoplastic".
LINKS = PREPOSITIONS | COPULAS | {"the", "his", "her", "their", "its", "both"}


def _pairs(source: str) -> list[tuple[str, str]]:
    return [(left, right) for left, _, right in (pair.partition(">") for pair in source.split())]


# From an adjective or a verb to its noun. Of several nouns, the one in most names wins.
_SUFFIXES = _pairs("""
    ically>ic ally>al ively>ive ously>ous arly>ar
    plastic>plasia blastic>blast otic>osis ytic>ysis ytic>yte etic>esis genic>genesis ptic>pse ptic>psy itic>itis
    atic>a onic>o etic>e ic>es atic>as ic>ia ic>y ic>e ic>a ic>us ic>is ic>um ic>on ic>ism ic> iac>ia
    ical>ex ical>ix ical>icus ngeal>nx eal>eum eal>ea eal>us eal>is inal>en oral>ur ial>ium ial>ion ial>y ial>e ial>us
    ial>ea al>um al>us al>a al>on al>e al>is al> ual>
    cular>cle bular>ble ular>ule ar>us ar>a ar>um ary>a ary>e ary> ian>y
    atous>a inous>e ous>us ous>a ous>um ous>y ous>
    atory>ation tory>tion tive>tion sive>sion ent>ence ent>ency ant>ance
    ified>ification ify>ification ifying>ification ized>ization ize>ization izing>ization
    ted>tion te>tion ting>tion ssed>ssion ssing>ssion ss>ssion sed>sion ded>sion
    ed>ation ing>ation ed>ment ing>ment ed>ing ied>y
    ening> ened> ness> ttening>t graphic>gram
""")
# Under each suffix, the rules for it and for the shorter ones that it ends in.
_RULES = {end: [rule for rule in _SUFFIXES if end.endswith(rule[0])] for end, _ in _SUFFIXES}
_SUFFIX = re.compile(
    "|".join(sorted((end[::-1] for end in _RULES), key=len, reverse=True))
)  # Read backwards.

# Adjectives that English took from Latin or Greek while keeping its own noun, and other irregular ones.
_IRREGULAR = dict(
    _pairs("""
    anal>anus articular>joint auditory>hearing aural>ear auricular>ear bloody>blood bony>bone born>birth
    buccal>cheek cardiac>heart cellular>cell cerebral>cerebrum costal>rib cranial>skull cutaneous>skin
    dental>tooth die>death died>death digital>digit dying>death facial>face fetal>fetus fused>fusion
    gastric>stomach grew>growth grow>growth grown>growth hepatic>liver labial>lip lingual>tongue mammary>breast
    nasal>nose neural>nerve nuchal>neck occipital>occiput ocular>eye ophthalmic>eye ophthalmologic>eye
    ophthalmological>eye oral>mouth osseous>bone otic>ear palmar>palm palpebral>eyelid plantar>sole pulmonary>lung
    renal>kidney testicular>testis thoracic>thorax ungual>nail uterine>uterus vascular>vessel venous>vein
""")
)
# These need no check, so they hold in the smallest ontology too.
_SURE_NOUNS = dict(_pairs("plastic>plasia trophic>trophy cephalic>cephaly pathic>pathy bsent>bsence"))
_SURE_ENDINGS = tuple(_SURE_NOUNS)
_PLURALS = dict(_pairs("testes>testis corpora>corpus viscera>viscus foramina>foramen"))
# These look derived, but have drifted from the noun's meaning.
_DRIFTED = """
    abnormal animal basal basic capital central classic critical essential general generic identical initial lateral
    limbic logic material medial medical minimal normal organic original partial personal physical positive potential
    primary principal radial radical relative secondary several signal special technical terminal topical
    typical universal"""
_UNDERIVED = frozenset(_DRIFTED.split())
PREFIXES = (
    "anti", "down", "ear", "extra", "eye", "finger", "fore", "hemi", "hind", "hyper", "hypo", "inter", "intra", "mid",
    "multi", "non", "over", "peri", "post", "pre", "pseudo", "sub", "supra", "toe", "under", "up",
)  # fmt: skip
_ADJECTIVES = ("al", "ar", "ary")
_JOINT = re.compile(r"(?<=[a-z]{3})[oi](?=[a-z]{5})")  # In radioulnar and sensorineural.
_SHORTEST_NOUN = 4
_BRITISH = re.compile(r"s(?<=[a-z]{3}is)(?=ed$|ing$|ation)|re(?<=[a-z]{2}[bt]re)(?=s?$)|ue(?<=logue)(?=s?$)")


class Word(Struct, frozen=True, array_like=True, gc=False):
    """`kidneys` and `renal` have the `noun` kidney; only the first has it as its `lemma` too.

    `code` is the stem's, or 0 for a link.
    """

    written: str
    lemma: str
    noun: str
    stem: str
    code: int


def stem_code(stem: str) -> int:
    """48 bits, so that no name's sum overflows."""
    return int.from_bytes(blake2b(stem.encode(errors="replace"), digest_size=6).digest())


def analyse(word: str, known: Mapping[str, int]) -> tuple[Word, ...]:
    """A normalised word, or its two parts, since `postaxial` and `radioulnar` are also written with a hyphen.

    `known` has the number of names that use each word.

    >>> known = {"meiosis": 1, "renal": 1, "nucleus": 1}
    >>> [word.noun for text in ("meiotic", "extrarenal", "nuclei") for word in analyse(text, known)]
    ['meiosis', 'extra', 'kidney', 'nucleus']
    """
    whole = _word(word, known)
    is_derived = whole.noun != whole.lemma  # Hypotonic goes with hypotonia, not with tonic.
    if word.startswith(PREFIXES):
        prefix = next(filter(word.startswith, PREFIXES))
        rest = word.removeprefix(prefix)
        if len(rest) >= _SHORTEST_NOUN and whole.noun.startswith(prefix):
            noun = whole.noun.removeprefix(prefix)
            if noun in known:
                lemma = whole.lemma.removeprefix(prefix)
                return _word(prefix, known), replace(_word(noun, known), written=rest, lemma=lemma)
            if not is_derived and (part := _word(rest, known)).lemma in known:
                return _word(prefix, known), part
    if word.endswith(_ADJECTIVES) and not is_derived:
        for joint in _JOINT.finditer(word):
            if (rest := word[joint.end() :]) in known:
                return _word(word[: joint.end()], known), _word(rest, known)
    return (whole,)


def _word(word: str, known: Mapping[str, int]) -> Word:
    if word in LINKS or word == "-":
        return Word(word, word, word, word, 0)
    if len(word) < _SHORTEST_NOUN or not word.isalpha():
        noun = _IRREGULAR.get(word, word)
        return Word(word, word, noun, noun, stem_code(noun))
    american = _BRITISH.sub(_american, word)
    base = base_form(american, known)
    if "ae" in base:
        base = base_form(base, known)  # naevi, naevus, nevus
    lemma = noun = _PLURALS.get(word) or _singular(base)
    is_noun = american == lemma + "s"  # As a plural is: genetics, mammals.
    for _ in range(0 if is_noun else 3):  # genetically, genetic, gene
        if (next_noun := _noun(noun, known)) is None:
            break
        noun = _singular(next_noun)
    is_root = len(noun) <= _SHORTEST_NOUN or noun.endswith("itis")  # The stemmer takes tendonitis for tendon.
    root = noun if is_root else stem(noun)
    return Word(word, lemma, noun, root, stem_code(root))


def is_plural(word: str) -> bool:
    return word.endswith("s") and not word.endswith(("ss", "us", "is"))


def _singular(word: str) -> str:
    """For a word that the ontologies have in the plural or not at all. What only looks plural is cut alike."""
    if len(word) < _SHORTEST_NOUN or not is_plural(word):
        return word
    return word[:-3] + "y" if word.endswith("ies") else word[:-1]


def _american(found: re.Match[str]) -> str:
    return {"s": "z", "re": "er", "ue": ""}[found[0]]


def _noun(word: str, known: Mapping[str, int]) -> str | None:
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if not (longest := _SUFFIX.match(word[::-1])) or word in _UNDERIVED:
        return None
    nouns = [
        noun
        for suffix, ending in _RULES[longest[0][::-1]]
        if len(word) - len(suffix) > 2
        if (noun := word.removesuffix(suffix) + ending) in known and len(noun) >= _SHORTEST_NOUN
    ]
    return max(nouns, key=known.__getitem__) if nouns else _sure_noun(word)


def _sure_noun(word: str) -> str | None:
    if not word.endswith(_SURE_ENDINGS) or word in _SURE_NOUNS:
        return None
    return next(word.removesuffix(end) + noun for end, noun in _SURE_NOUNS.items() if word.endswith(end))
