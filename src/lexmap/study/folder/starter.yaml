# Your study. As it stands, `lexmap run` runs it on a made-up English-German corpus, with no download.
# For your own text, change the lines marked YOURS, and then the models' size.
# Paths start from the study's folder. `lexmap init` prints where the manual and the list of keys are.

study: first  # Results go to results/first/. A new name keeps the old results.
description: My first study  # The report's title.

pairs:
  en-de:  # YOURS: the codes of the source and the target language.
    # One corpus is split three ways here, and the parts share no sentence. If yours is split
    # already, give each part its own files and leave out `share`, as in
    #   train: [{source: data/train.en.gz, target: data/train.de.gz}]
    #   valid: {tsv: data/valid.tsv}
    # A translation memory is `{tmx: FILE}`, and a test set in WMT's XML is `{xml: FILE}`.
    train:
      # YOURS: a file of source<TAB>target, as in `tsv: &corpus data/corpus.tsv`.
      - tsv: &corpus {synthetic: corpus, rows: 12000}
        share: [0, 0.96]
    valid: {tsv: *corpus, share: [0.96, 0.98]}  # Chooses the best checkpoints.
    held_out:  # Never trained on. List all that you may test on, so that a new set retrains nothing.
      - &test {tsv: *corpus, share: [0.98, 1]}
    test_sets:
      terms:  # The test sentences that have a term in both their source and their reference.
        corpus: *test
        terms:
          # YOURS: a glossary, as in `dictionary: data/glossary.csv`.
          dictionary: {synthetic: dictionary}
          skip_frequent: 20  # The commonest words are no terms. 0 keeps every entry.
          match: both  # With `source`, the source alone chooses terms and bans, as in real use.
        sentences: 200  # An even sample. Leave it out for all of them.
      # whole: {corpus: *test}  # Every test sentence, for the systems that use no terms.

# Training pairs that are empty, repeated, held out or beyond these limits are dropped.
filters: {max_length: 250, max_ratio: 3}

bpe: {merges: 1500, joint: false}

# These sizes suit the made-up corpus and no real one. Copy `bpe` and `models` from multi30k.yaml
# for tens of thousands of pairs on a laptop, or from paper.yaml for millions on GPUs.
models:
  ar:  # The Transformer, which Grid Beam Search decodes.
    architecture: &size
      width: 64
      heads: 2
      feed_forward: 128
      encoder_layers: 2
      decoder_layers: 2
      dropout: 0
    training: &recipe
      updates: 800
      tokens_per_update: 384
      optimizer: muon
      learning_rate: 0.01
      warmup: 50
      schedule: linear
      validate_every: 200
      average_best: 2
  dat:  # The Directed Acyclic Transformer, which LexMAP decodes.
    architecture:
      <<: *size
      upsample: 2  # Vertices for each source piece. A longer target does not fit its graph.
      extra_vertices: 6
      link_heads: 1
      copy_source: true
    training: *recipe

decoding:
  beam: 5  # Of the main table.
  ordered: true  # Terms come in source order, as in the paper. With false they come in any.

sweep:  # How the searches change with the beam. `beams: []` turns it off.
  beams: [5, 10, 30]
  sentences: 40
  timed_sentences: 10

# seeds: [1, 2, 3]  # Trains both models with each, and reports the mean and the spread.

# metrics:  # Each downloads a model; see docs/metrics.md.
#   comet: {}
#   perplexity: {}

# Hardware is not set here. `lexmap run` takes this machine's cores and GPU, and
# `lexmap run --profile slurm` the cluster that profiles/slurm/config.yaml describes.
