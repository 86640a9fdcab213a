"""Three simple rivals. Each returns a score for every text and leaf."""

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from rubricator.core.inference.zero_shot import as_words

NAMES, TF_IDF, MEAN = PEERS = ("nearest label name", "TF-IDF + SVM", "mean vector + SVM")
_THRESHOLD_SAMPLE = 1000


class Peers:
    def __init__(self, data_set, cache):
        self._set, self._vectors = data_set, cache.vectors
        self._leaves = [label for label in data_set.tree if data_set.tree.is_leaf(label.id)]

    def suggest(self, peer, examples):
        """On a multi-label set, the threshold gives unlabelled texts as many labels as the examples have."""
        texts = [each.text for each in self._set.test]
        unlabelled = [] if self._set.single_label else [each.text for each in self._set.pool[:_THRESHOLD_SAMPLE]]
        scores = self._scores(peer, examples, texts + unlabelled)
        chosen = np.arange(len(self._leaves)) == scores.argmax(1)[:, None]
        if unlabelled:
            labels_a_text = np.mean([len(each.yes) for each in examples or self._set.pool])
            chosen |= scores >= np.quantile(scores[len(texts) :], 1 - labels_a_text / len(self._leaves))
        return [[self._leaves[place].id for place in np.flatnonzero(row)] for row in chosen[: len(texts)]]

    def _scores(self, peer, examples, texts):
        if peer == NAMES:
            return (
                self._vectors(texts)
                @ self._vectors([label.description or as_words(label.name) for label in self._leaves]).T
            )
        known = [each.text for each in examples]
        if peer == TF_IDF:
            spaced = self._set.name != "thucnews"
            words = TfidfVectorizer(
                sublinear_tf=True, analyzer="word" if spaced else "char", ngram_range=(1, 1 if spaced else 2)
            )
            train, test = words.fit_transform(known), words.transform(texts)
        else:
            train, test = self._vectors(known), self._vectors(texts)
        scores = np.full((len(texts), len(self._leaves)), -9.0)
        for place, label in enumerate(self._leaves):
            yes = np.array([label.id in each.yes for each in examples])
            if yes.any():
                scores[:, place] = (
                    9.0 if yes.all() else LinearSVC(random_state=0).fit(train, yes).decision_function(test)
                )
        return scores
