"""English adjectives, and the attributes whose values they are.

A description gives the value (`short`) where an ontology often names the attribute (`length`), and a sentence
model sees little likeness between the two.
"""

from kgrec.text.tokens import stem

_VALUES = {
    "length": "long longer short shorter shortened elongated",
    "height": "tall taller dwarf stunted stature",
    "width": "wide wider broad broader narrow narrower",
    "thickness": "thick thicker thin thinner",
    "size": "big bigger large larger enlarged small smaller tiny",
    "weight": "heavy heavier mass",
    "number": "many few fewer extra count",
    "density": "dense denser sparse",
    "content": "level amount concentration accumulate",
    "color": "pale paler dark darker white yellow green red purple brown",
    "shape": "round rounder oval pointed blunt twisted",
    "morphology": "abnormal aberrant malformed misshapen deformed distorted irregular",
    "time": "early earlier late later delayed",
    "rate": "fast faster slow slower slowly rapid",
    "sensitivity": "hypersensitive insensitive resistant",
    "resistance": "susceptible",
}
# From stem to stem.
ATTRIBUTES = {stem(word): stem(attribute) for attribute, words in _VALUES.items() for word in words.split()}
