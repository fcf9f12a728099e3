import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.ensemble import ExtraTreesRegressor

from worker.calibration import fitting
from worker.metrics.learned.predictor import standardised


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(300, 3)) * [1, 10, 100]
    chances = expit(1 + features @ [[1, 0], [0.1, 0.1], [0, -0.01]])
    return features, rng.binomial(6, chances) / 6, np.arange(300) // 3


def test_the_regression_is_the_fractional_logit_of_statsmodels(data, monkeypatch):
    features, targets, groups = data
    monkeypatch.setattr(fitting, "_PENALTIES", (1e-9,))
    predictor = fitting.fit(features, targets, groups, 0)
    rows = sm.add_constant(standardised(features, predictor.scaling))
    expected = sm.GLM(targets[:, 0], rows, family=sm.families.Binomial()).fit().params
    assert predictor.weights[0] == pytest.approx(expected, abs=1e-4)


def test_the_saved_trees_predict_as_scikit_learn_does(data):
    features, targets, groups = data
    predictor = fitting.fit(features[:200], targets[:200], groups[:200], 7)
    rows, spread = standardised(features, predictor.scaling), targets[:200].std(axis=0)
    forest = ExtraTreesRegressor(**fitting._FOREST, random_state=7)
    expected = forest.fit(rows[:200], targets[:200] / spread).predict(rows) * spread
    assert predictor.forest(rows) == pytest.approx(expected, abs=1e-6)


@settings(max_examples=10)
@given(st.data())
def test_gaps_constants_and_wild_values_give_predictions_on_the_scale(data):
    def table(values, width):
        row = st.lists(st.sampled_from(values), min_size=width, max_size=width)
        return np.array(data.draw(st.lists(row, min_size=8, max_size=8)))

    features, targets = table([0, 1, -1e12, np.nan], 3), table([0, 0.5, 1, np.nan], 2)
    predictor = fitting.fit(features, targets, np.arange(8) // 2, 0)
    predicted = predictor.predict(table([0.3, 1e30, np.nan], 3))
    assert ((predicted >= 0) & (predicted <= 1 + 1e-6)).all()
