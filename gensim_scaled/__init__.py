"""A drop-in replacement for gensim's Word2Vec that trains better vectors, many times sooner."""

from gensim_scaled._dispatch import instruction_set, instruction_sets
from gensim_scaled._patch import patch, unpatch
from gensim_scaled.checkpoint import Checkpoint
from gensim_scaled.comparison import compare
from gensim_scaled.evaluation import evaluate_analogies, evaluate_similarity
from gensim_scaled.progress import ProgressBar
from gensim_scaled.sat import SAT
from gensim_scaled.word2vec import Word2Vec

__all__ = [
    "SAT",
    "Checkpoint",
    "ProgressBar",
    "Word2Vec",
    "compare",
    "evaluate_analogies",
    "evaluate_similarity",
    "instruction_set",
    "instruction_sets",
    "patch",
    "unpatch",
]
