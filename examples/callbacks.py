"""Watch a run with a progress bar and a callback of your own, and make it safe to kill.

Stop it at any point and start it again: it goes on from its checkpoint.
"""

import argparse

from gensim.models.callbacks import CallbackAny2Vec
from gensim.test.utils import datapath
from tqdm import tqdm

from gensim_scaled import Checkpoint, ProgressBar, Word2Vec, evaluate_similarity


class Report(CallbackAny2Vec):
    """Prints each epoch's loss and word-similarity score."""

    def on_epoch_end(self, model: Word2Vec) -> None:
        score = evaluate_similarity(model.wv, datapath("wordsim353.tsv")).spearman
        loss, model.running_training_loss = model.get_latest_training_loss(), 0
        tqdm.write(f"loss {loss:,.0f}, WordSim-353 {score:.3f}")  # prints above the bar


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("corpus", nargs="?", default=datapath("head500.noblanks.cor"))
parser.add_argument("--checkpoint", default="example.checkpoint")
options = parser.parse_args()

checkpoint = Checkpoint(options.checkpoint, seconds=60)
callbacks = [ProgressBar(), Report(), checkpoint]
model = Word2Vec(corpus_file=options.corpus, sg=1, compute_loss=True, callbacks=callbacks)
checkpoint.path.unlink()  # a real program would save the model first
print(f"Trained {len(model.wv):,} vectors")
