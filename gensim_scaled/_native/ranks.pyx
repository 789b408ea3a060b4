"""Counts the words that beat each analogy's answer."""

from libc.stdint cimport int32_t, int64_t


def count_rivals(
    const float[:, ::1] cosines,
    const int32_t[::1] owners,
    const int32_t[:, ::1] questions,
    const float[::1] right,
    int64_t[::1] rivals,
    int64_t[::1] given,
):
    """Count one block of candidates that score at least `right`, for each question.

    cosines[term, candidate] is for the terms that `questions` number, and owners[candidate] is the
    term that a candidate spells, or -1. A candidate that spells one of the three given words counts
    in `given`, one that spells the answer nowhere, and any other in `rivals`.
    """
    cdef Py_ssize_t i, j, n = cosines.shape[1]
    cdef const int32_t[::1] owned = (owners.base >= 0).nonzero()[0].astype("int32")
    cdef const int32_t* terms
    cdef const float* a
    cdef const float* b
    cdef const float* c
    cdef float least
    cdef int32_t count, owner
    with nogil:
        for i in range(questions.shape[0]):
            terms, least, count = &questions[i, 0], right[i], 0
            a, b, c = &cosines[terms[0], 0], &cosines[terms[1], 0], &cosines[terms[2], 0]
            for j in range(n):
                count += b[j] - a[j] + c[j] >= least
            for j in owned:
                owner = owners[j]
                if owner in (terms[0], terms[1], terms[2], terms[3]) and b[j] - a[j] + c[j] >= least:
                    count -= 1
                    given[i] += owner != terms[3]
            rivals[i] += count
