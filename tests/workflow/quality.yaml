# The smallest study of distillation, second stages, tuning and every system's time. It takes its
# Transformer and its first DAT from the study of tiny.yaml.
study: quality

pairs:
  en-de:
    train:
      - {tsv: &corpus {synthetic: corpus, rows: 1500}, share: [0, 0.2]}
    valid: &valid {tsv: *corpus, share: [0.96, 0.98]}
    pretrained:
      ar: {model: results/tiny/models/en-de/ar}
      dat: {model: results/tiny/models/en-de/dat}
    validation_sets:
      val-terms:
        corpus: *valid
        terms: &terms {dictionary: {synthetic: dictionary}, skip_frequent: 20}
        sentences: 12
    test_sets:
      test-terms: {corpus: {tsv: *corpus, share: [0.98, 1]}, terms: *terms, sentences: 8}

bpe: {merges: 150, joint: false}

models:
  distilled:
    architecture:
      width: 32
      heads: 2
      feed_forward: 64
      encoder_layers: 1
      decoder_layers: 1
      upsample: 3
      link_heads: 1
    training: {updates: 10, tokens_per_update: 384, warmup: 2}
    teacher_beam: 2
    keep_original: true
    shards: 2

systems:
  student: {model: distilled, search: lexmap, terms: true, mbr: {}}
  rescored:
    model: dat
    search: lexmap
    terms: true
    rescore: {}
    tune:
      set: val-terms
      metric: chrf
      length_exponent: [0.1, 1.1]
      rescore: {weight: [0, 0.9], token_bonus: [-1, 0.01]}

system_times: {sentences: 2}
sweep: {beams: []}
compute: {precision: fp32}
analysis: {bootstrap: {resamples: 100}}
plots: {dpi: 60}
wandb: {mode: disabled}
