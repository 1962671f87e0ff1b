# A recurrent model with two seeds, on a little synthetic data.
study: plugin
seeds: [1, 2]

pairs:
  en-de:
    train:
      - {tsv: &corpus {synthetic: corpus, rows: 1500}, share: [0, 0.96]}
    valid: {tsv: *corpus, share: [0.96, 0.98]}
    test_sets:
      test:
        corpus: {tsv: *corpus, share: [0.98, 1]}
        terms: {dictionary: {synthetic: dictionary}, skip_frequent: 20}
        sentences: 12

bpe: {merges: 150, joint: false}

models:
  ar: null
  dat: null
  rnn:
    family: gru
    architecture: {width: 48}
    training: {updates: 80, tokens_per_update: 384, learning_rate: 0.02, warmup: 10}

systems:
  # Grid Beam Search needs only the ability `step`, so it runs on the new family too.
  rnn-terms: {model: rnn, terms: true}
  rnn-patient: {model: rnn, search: patient, shortest: 1.5}

metrics:
  word_recall: {lowercase: true}

sweep: {beams: [2, 4], timed_sentences: 2}
analysis: {length_unit: characters}
