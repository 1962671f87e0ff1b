# The smallest study that runs every rule. Its corpus is synthetic, and its models learn little.
study: tiny
description: A tiny synthetic study

pairs:
  en-de:
    train:
      - {tsv: &corpus {synthetic: corpus, rows: 1500}, share: [0, 0.96]}
    valid: {tsv: *corpus, share: [0.96, 0.98]}
    held_out:
      - &test {tsv: *corpus, share: [0.98, 1]}
    test_sets:
      synthetic-terms:
        corpus: *test
        terms: {dictionary: {synthetic: dictionary}, skip_frequent: 20}
        sentences: 12

bpe: {merges: 150, joint: false}

models:
  ar:
    architecture: &size
      {width: 32, heads: 2, feed_forward: 64, encoder_layers: 1, decoder_layers: 1, dropout: 0}
    training: &recipe
      updates: 80
      tokens_per_update: 384
      optimizer: muon
      learning_rate: 0.02
      warmup: 10
      schedule: linear
      validate_every: 40
  dat:
    architecture: {<<: *size, upsample: 2, extra_vertices: 6, link_heads: 1, copy_source: true}
    training: *recipe

compute: {precision: fp32}
sweep: {beams: [2, 4], sentences: 6, timed_sentences: 2}
analysis:
  bootstrap: {resamples: 100}
  exact_mass: {sentences: 2, beams: [1, 3]}
  search_errors: {sentences: 2, beams: [1, 3], budget: 100}
plots: {dpi: 60}
