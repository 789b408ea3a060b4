"""Makes `python -m gensim_scaled` the `gensim-scaled` command."""

from gensim_scaled.cli import main

if __name__ == "__main__":
    main()
