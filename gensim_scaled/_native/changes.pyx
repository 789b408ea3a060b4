"""Takes the changes out of a weight table, and puts merged ones back, while workers train it."""

from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcmp, memcpy

from gensim_scaled._native.simd cimport WIDTH, load, splat, store_sums, vec

import numpy as np


def find(const float[:, ::1] table, const float[:, ::1] agreed, const int64_t[::1] rows):
    """Flag those of the rows that differ."""
    cdef uint8_t[::1] flags = np.empty(rows.shape[0], np.uint8)
    cdef Py_ssize_t i
    with nogil:
        for i in range(rows.shape[0]):
            flags[i] = memcmp(&table[rows[i], 0], &agreed[rows[i], 0], 4 * table.shape[1]) != 0
    return flags.base


cdef inline float squared_length(const float* row, Py_ssize_t size) noexcept nogil:
    cdef vec sums[4]
    cdef float totals[4]
    cdef Py_ssize_t column
    sums[:] = [splat(0), splat(0), splat(0), splat(0)]
    for column from 0 <= column <= size - WIDTH by WIDTH:
        sums[0] += load(row + column) * load(row + column)
    store_sums(totals, sums)
    for column in range(size - size % WIDTH, size):
        totals[0] += row[column] * row[column]
    return totals[0]


def pack(
    const float[:, ::1] table, const float[:, ::1] agreed, const int64_t[::1] rows,
    float[:, ::1] seen, float[:, ::1] message,
):
    """Copy rows to `seen`. Write each one's change, then that change's squared length."""
    cdef Py_ssize_t i, column, size = table.shape[1]
    cdef const float* old
    cdef float* new
    cdef float* change
    with nogil:
        for i in range(rows.shape[0]):
            old, new, change = &agreed[rows[i], 0], &seen[i, 0], &message[i, 0]
            memcpy(new, &table[rows[i], 0], 4 * size)
            for column in range(size):
                change[column] = new[column] - old[column]
            change[size] = squared_length(change, size)


def apply(
    float[:, ::1] table, float[:, ::1] agreed, const int64_t[::1] rows,
    const float[:, ::1] seen, const float[:, ::1] sums, const float[::1] factors,
):
    """Move the agreed rows by factor * sum. The table keeps what it has learned since `seen`."""
    cdef Py_ssize_t i, column, size = table.shape[1]
    cdef float* own
    cdef float* shared
    cdef const float* then
    cdef const float* change
    cdef float factor
    with nogil:
        for i in range(rows.shape[0]):
            own, shared, then = &table[rows[i], 0], &agreed[rows[i], 0], &seen[i, 0]
            change, factor = &sums[i, 0], factors[i]
            for column in range(size):
                shared[column] += factor * change[column]
                own[column] = shared[column] + (own[column] - then[column])
