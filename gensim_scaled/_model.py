import numpy as np
import gensim.models.word2vec as stock
from gensim_scaled._epoch import Epoch
from gensim_scaled._corpus_file import count_words
from gensim_scaled._tuning import tune
class Word2Vec(stock.Word2Vec):
    def __init__(self,*a,objective="scaled",**k):
        self.objective=objective
        super().__init__(*a,**k)
    def scan_vocab(self, corpus_iterable=None, corpus_file=None, **k):
        if not corpus_file: return super().scan_vocab(corpus_iterable,**k)
        self.raw_vocab,a,b=count_words(corpus_file,self.workers); return a,b
    def init_weights(self):
        super().init_weights()
        from gensim.matutils import zeros_aligned
        t=tune(self); r=np.random.default_rng(self.seed)
        def mk(s):
            a=zeros_aligned(self.wv.vectors.shape,np.float32,align=64); r.random(out=a,dtype=np.float32); a-=.5; a*=2*s; return a
        self.wv.vectors=mk(t.input_spread); self.syn1neg=mk(t.output_spread)
        self.normalisers=np.zeros(len(self.wv),np.float32)
    def _train_epoch_corpusfile(self,f,cur_epoch,total_examples,total_words,**k):
        e=Epoch(self,cur_epoch,total_examples,total_words); e.run_file(f,2,1.); return e.totals.effective_words,e.totals.raw_words,1
    def _train_epoch(self,f,cur_epoch,total_examples,total_words,**k):
        e=Epoch(self,cur_epoch,total_examples,total_words); e.run_sentences(f,2,1.); return e.totals.effective_words,e.totals.raw_words,1
