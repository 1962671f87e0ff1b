# English-French on the proceedings of the European Parliament (Koehn 2005), whose sentences are long.
# It is sized for two cores. The keys are described in README.md, beside this file.
#
# The figures in docs/results.md are from the 275,997 pairs of 2009 and 2010 in Europarl ConcoDisco
# (Laali and Kosseim 2017), as plain text. That has no URL. Without a mirror that holds it, the study
# takes all of Europarl v7 instead, and gives other figures. tables/inputs.csv says which it was.
study: europarl
description: Europarl English-French, with terms from Wiktionary

pairs:
  en-fr:
    train:
      - &europarl
        source:
          mirrored: europarl-2009-2010.en.gz
          sha256: 0b8593c6338d96b19cb181c1f81707670277699d63223686b47ee6d6b9a72c81
          bytes: 12850727
          otherwise:
            archive: &v7
              url: http://www.statmt.org/wmt13/training-parallel-europarl-v7.tgz
              sha256: 0224c7c710c8a063dfd893b0cc0830202d61f4c75c17eb8e31836103d27d96e7
              bytes: 657632379
            member: training/europarl-v7.fr-en.en
        target:
          mirrored: europarl-2009-2010.fr.gz
          sha256: 01eb55fbe56bf9a6691388f2ecfbc87f8812ca6671b137d95cf2c2d39a9cb6a6
          bytes: 14122963
          otherwise: {archive: *v7, member: training/europarl-v7.fr-en.fr}
        share: [0, 0.988]
    valid: &valid {<<: *europarl, share: [0.988, 0.99]}
    held_out:
      - &test {<<: *europarl, share: [0.99, 1]}
      - &newstest2014
        source:
          url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/testsets/eng-fra/newstest2014.eng
          sha256: 9a12cb6e8efb3509ebede627e4a9c83ee64935509d561ff70f4b7bd5f93f6096
        target:
          url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/testsets/eng-fra/newstest2014.fra
          sha256: 2bd07dc204f965bf88e90adb6223a8cb850f9bf9840df6af1f4945195936656e
    test_sets:
      europarl-terms:
        corpus: *test
        sentences: 500
        terms: &terms
          dictionary:
            file:
              url: https://raw.githubusercontent.com/open-dsl-dict/wiktionary-dict/74c2c11f3398606ef334dd6d0d3ecb9555a44faf/dsl/oneway/en-fr-enwiktionary.dsl.dz
              sha256: a471f51246e0242e4e658a5a23498c700a4dfdcc187535fedd5134adab50f007
            encoding: utf-16-le
          skip_frequent: 1000
      newstest2014-terms: {corpus: *newstest2014, sentences: 500, terms: *terms}

filters: {max_length: 60, max_ratio: 2}
bpe: {merges: 3000, joint: false}

models:
  ar:
    architecture: &size
      width: 128
      heads: 4
      feed_forward: 256
      encoder_layers: 3
      decoder_layers: 2
      dropout: 0
    training: &recipe
      updates: 8000
      tokens_per_update: 2048
      optimizer: muon
      learning_rate: 0.004
      warmup: 200
      schedule: linear
      weight_decay: 0.05
      validate_every: 1000
      average_best: 2
  dat:
    architecture: {<<: *size, upsample: 3, extra_vertices: 4, link_heads: 1, copy_source: true}
    training: {<<: *recipe, updates: 8000, tokens_per_update: 1024, learning_rate: 0.003}

systems:
  dat-gbs: {model: dat, search: gbs, terms: true}
  gbs-raw: {model: ar, search: gbs, terms: true, length_exponent: 0}
  dat-gbs-raw: {model: dat, search: gbs, terms: true, length_exponent: 0}
  lexmap-raw: {model: dat, search: lexmap, terms: true, length_exponent: 0}

sweep:
  beams: [5, 10, 30, 70]
  sentences: 200
  timed_sentences: 30
  comparisons:
    same-model: [dat-gbs, lexmap]
    unnormalised: [gbs-raw, lexmap-raw]
    same-model-unnormalised: [dat-gbs-raw, lexmap-raw]
