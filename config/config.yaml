# The demo. Its corpus is synthetic: a small grammar writes it, so nothing is downloaded and its
# scores say nothing about real text. The keys are described in README.md, beside this file.
study: demo
description: Demo on a synthetic English-German corpus

pairs:
  en-de:
    train:
      - {tsv: &corpus {synthetic: corpus, rows: 12000}, share: [0, 0.96]}
    valid: {tsv: *corpus, share: [0.96, 0.98]}
    held_out:
      - &test {tsv: *corpus, share: [0.98, 1]}
    test_sets:
      synthetic-terms:
        corpus: *test
        terms: {dictionary: {synthetic: dictionary}, skip_frequent: 20}
        sentences: 200

bpe: {merges: 1500, joint: false}

models:
  ar:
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
  dat:
    architecture:
      <<: *size
      upsample: 2
      extra_vertices: 6
      link_heads: 1
      copy_source: true
    training: *recipe

sweep:
  beams: [5, 10, 30, 70]
  sentences: 40
  timed_sentences: 30
