"""The tables of `kgrec evaluate senses`, with means over groups of words, and on the folds that tuned nothing."""

from measure import DATA, header, row
from senses_data import SENSES, loaded

from kgrec import ReadOptions
from kgrec.evaluate.senses import VARIANTS, evaluate_senses, means
from kgrec.formats.senses import read_examples, read_inventory

FIVE = ("development", "spindle", "nucleus", "transport", "lead")
FEW_DOCUMENTS = ("hair", "inhibition")


def cells(scores, variants, measure="f_measure"):
    return (f"{getattr(scores[name], measure):.1f}" if name in scores else "–" for name in variants)


with loaded() as graph:
    examples, _ = read_examples(SENSES, ReadOptions(), graph.terms.iri)
    inventory = read_inventory(DATA / "senses" / "sense_inventory.tsv", graph.terms.iri)
    for title, variants, folds in (("All folds", VARIANTS, ()), ("Folds 3 and 4", VARIANTS[-4:], ("3", "4"))):
        words = evaluate_senses(graph.disambiguator, examples, inventory, variants, folds).words
        header(title, "True", "False", *variants)
        for each in words:
            row(each.word, each.true, each.false, *cells(each.scores, variants))
        groups = (
            [each for each in words if each.word in FIVE],
            [each for each in words if each.word not in FEW_DOCUMENTS],
            words,
        )
        for measure, name in (("f_measure", "F-measure"), ("balanced_accuracy", "Balanced accuracy")):
            for group in groups:
                row(f"{name}, {len(group)} words", "", "", *cells(means(group), variants, measure))
