"""Train on all the ranks of an MPI job: mpiexec -n 4 python examples/cluster.py CORPUS MODEL"""

import sys

from gensim_scaled import Word2Vec

corpus, output = sys.argv[1:]
model = Word2Vec(corpus_file=corpus, sg=1, workers=1, mpi=True)
model.save(output)  # only rank 0 writes
if model.mpi_rank == 0:
    print(f"Trained {len(model.wv):,} vectors on {model.corpus_total_words:,} words")
