include "word2vec_inner.pxi"
