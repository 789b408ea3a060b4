"""The reference's steps must be the gradient of its loss, by finite differences."""

import numpy as np
import pytest
import reference
from helpers import MODES, prepared, random_text


def numerical_gradient(function, array):
    gradient = np.zeros_like(array)
    for index in np.ndindex(array.shape):
        middle = array[index]
        for sign in (1, -1):
            array[index] = middle + sign * 1e-5
            gradient[index] += sign * function() / 2e-5
        array[index] = middle
    return gradient


@pytest.mark.parametrize("mode", ["sg", "cbow", "cbow-sum", "sg-hs", "cbow-hs"])
@pytest.mark.parametrize("objective", ["scaled", "nce", "neg"])
def test_descent_is_minus_the_gradient(mode, objective):
    rng = np.random.default_rng(0)
    model = prepared(random_text(n_words=6), window=2, objective=objective, **MODES[mode])
    twin = reference.Reference(model)
    # Only inner positions, so that each CBOW context has four words.
    tile = [twin.examples([0, 1, 2, 1, 3, 3, 4, 5, 0], at, cut=0) for at in range(2, 7)]
    cells = list(
        twin.tree_cells(tile) if model.hs else twin.noise_cells(tile, np.array([0, 5, 0, 2]))
    )
    weights = rng.normal(size=(6, 3)), rng.normal(size=(6, 3)), rng.normal(size=6)

    slopes = [reference.slope(cell, *weights, mean=twin.mean) for cell in cells]
    steps = reference.descent(cells, slopes, *weights[:2], twin.mean)

    n = 1 if model.sg else 4
    multiples = (n if twin.mean else 1 / n, 1, n)
    for array, step, multiple in zip(weights, steps, multiples, strict=True):
        gradient = numerical_gradient(
            lambda: reference.loss(cells, *weights, mean=twin.mean), array
        )
        assert np.abs(gradient).max() > 0.1
        np.testing.assert_allclose(step, -multiple * gradient, atol=1e-6)
