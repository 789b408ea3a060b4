import io

import gensim.models
import pytest
from helpers import Callback, small, topical_text, write

from gensim_scaled import Checkpoint, ProgressBar, Word2Vec, _tables

TEXT = topical_text(n_sentences=1000)  # 15,000 words


class Terminal(io.StringIO):
    def isatty(self):
        return True

    def frames(self):
        return self.getvalue().strip().split("\r")


def bar(screen):
    return ProgressBar(file=screen, mininterval=0, miniters=1)


@pytest.mark.parametrize("cls", [Word2Vec, gensim.models.Word2Vec], ids=["ours", "gensim"])
def test_the_bar_shows_speed_and_time_left(cls, monkeypatch, tmp_path):
    monkeypatch.setattr(_tables, "batch_size", lambda *_: 1600)
    path = str(write(tmp_path / "corpus", TEXT))
    small(corpus_file=path, cls=cls, callbacks=[bar(screen := Terminal())])
    shares = [int(frame.split("%")[0][-3:]) for frame in screen.frames()]
    assert sorted(set(shares)) == list(range(0, 101, 5 if cls is Word2Vec else 50))
    assert screen.frames()[-1].startswith("epoch 2/2")
    assert all(part in screen.frames()[-1] for part in ("30.0k/30.0k", "<00:00", " words/s"))


def test_it_is_silent_elsewhere(capsys):
    small(TEXT, callbacks=[ProgressBar()])
    assert tuple(capsys.readouterr()) == ("", "")


def test_an_error_ends_its_line_and_a_resumed_run_starts_further_on(tmp_path):
    def fail_later(model):
        if (tmp_path / "state").exists():
            raise KeyError

    checkpoint, first, second = Checkpoint(tmp_path / "state"), Terminal(), Terminal()
    with pytest.raises(KeyError):
        small(TEXT, callbacks=[bar(first), checkpoint, Callback(on_epoch_begin=fail_later)])
    assert first.getvalue().endswith("\n")
    small(TEXT, callbacks=[bar(second), checkpoint])
    assert second.frames()[0].startswith("epoch 2/2:  50%")
