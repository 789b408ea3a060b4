"""The native steps of a merge between ranks."""

import numpy as np
import pytest

from gensim_scaled._native import changes


@pytest.mark.parametrize("size", [1, 4, 7, 50])
def test_a_merge_moves_both_copies_and_keeps_what_was_learned_meanwhile(size):
    agreed, own, others, meanwhile = np.random.default_rng(0).random((4, 6, size), np.float32)
    own[[0, 3]] = 0
    table, start, rows = agreed + own, agreed.copy(), np.array([5, 1, 3])
    assert changes.find(table, agreed, rows).tolist() == [1, 1, 0]

    seen, message = np.empty((3, size), np.float32), np.empty((3, size + 1), np.float32)
    changes.pack(table, agreed, rows, seen, message)
    expected = np.column_stack([own[rows], np.sum(own[rows] ** 2, axis=1)])
    np.testing.assert_allclose(message, expected, atol=1e-5)

    message[:, :size] += others[rows]
    table += meanwhile
    changes.apply(table, agreed, rows, seen, message, factors := np.float32([1, 0.5, 0.25]))
    merged = start[rows] + factors[:, None] * (own + others)[rows]
    np.testing.assert_allclose(agreed[rows], merged, atol=1e-5)
    np.testing.assert_allclose(table[rows], merged + meanwhile[rows], atol=1e-5)
    np.testing.assert_array_equal(agreed[::2], start[::2])
