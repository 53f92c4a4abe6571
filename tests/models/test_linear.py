import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from intent_gate.models.linear import Features, Linear, Vocabulary, fit_logistic, softmax

BAGS = [["a", "b"], ["b", "c"], ["c"], [], ["a", "c", "unseen"]] * 8
RANDOM = np.random.default_rng(0)
DENSE = RANDOM.normal(size=(40, 3)).astype(np.float32)
LABELS = RANDOM.integers(3, size=40)
WEIGHTS = RANDOM.uniform(0.5, 2, 40)
VOCABULARY = Vocabulary.fit(BAGS[:3])
FEATURES = Features(DENSE, VOCABULARY.matrix(BAGS))


def test_the_fit_is_the_one_that_scipy_finds():
    x = np.hstack([DENSE, FEATURES.sparse.toarray(), np.ones((40, 1))])

    def loss(flat):
        chosen = log_softmax(x @ flat.reshape(-1, 3), axis=1)[np.arange(40), LABELS]
        return -WEIGHTS @ chosen + 0.25 * flat @ flat

    expected = minimize(loss, np.zeros(x.shape[1] * 3)).x.reshape(-1, 3)
    np.testing.assert_allclose(fit_logistic(FEATURES, LABELS, 3, WEIGHTS, 0.5), expected, atol=0.01)


def test_one_row_scores_as_it_did_in_the_batch_after_a_round_trip():
    weights = fit_logistic(FEATURES, LABELS, 3, WEIGHTS, 0.5)
    model = Linear.from_arrays(Linear(VOCABULARY, weights).arrays("m"), "m")
    singly = [model.scores(vector, bag) for vector, bag in zip(DENSE, BAGS, strict=True)]
    np.testing.assert_allclose(softmax(np.array(singly)), softmax(FEATURES.scores(weights)), 1e-4)
