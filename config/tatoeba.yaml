# Tatoeba Chinese-English (tatoeba.org contributors, CC BY 2.0 FR). As in the paper's Appendix A.2,
# terms are matched on the English reference alone. The keys are described in README.md.
study: tatoeba
description: Tatoeba Chinese-English, with English terms from Wiktionary

pairs:
  zh-en:
    # A sentence and all its translations fall into one share.
    train:
      - tsv: &corpus
          url: https://raw.githubusercontent.com/DaoChaShao/py-st-dl-translater-2.0/620408eda1721f683e2413778ad19e4f94691053/data/cmn.txt
          sha256: 9da1af87e3e61650aa38595e60baef3a4e3a18ed239a7ef4a764c0a87c7ddeff
        columns: [2, 1]
        share: [0, 0.94]
    valid: {tsv: *corpus, columns: [2, 1], share: [0.94, 0.97]}
    held_out:
      - &test {tsv: *corpus, columns: [2, 1], share: [0.97, 1]}
    test_sets:
      tatoeba-terms:
        corpus: *test
        terms:
          dictionary:
            url: https://raw.githubusercontent.com/open-dsl-dict/wiktionary-dict/74c2c11f3398606ef334dd6d0d3ecb9555a44faf/src/en-cmn-enwiktionary.txt
            sha256: aef252b9ef75d6fb09b4de56d0076dcbf5c05ab87cca95030381988ba8e92e21
          reverse: true
          match: reference
          skip_frequent: 500

# Its pairs are clean, and those of a word or two differ much in length.
filters: {max_ratio: 5}
bpe: {merges: 2000, joint: false}

models:
  ar:
    architecture: &size
      width: 128
      heads: 4
      feed_forward: 256
      encoder_layers: 3
      decoder_layers: 2
      dropout: 0.15
    training: &recipe
      updates: 2500
      tokens_per_update: 2048
      optimizer: muon
      learning_rate: 0.005
      warmup: 200
      schedule: linear
      weight_decay: 0.1
      validate_every: 250
  dat:
    architecture:
      <<: *size
      dropout: 0.05
      source_dropout: 0.15
      upsample: 3
      extra_vertices: 6
      link_heads: 1
      copy_source: true
    training:
      <<: *recipe
      updates: 3000
      tokens_per_update: 1024
      learning_rate: 0.004

metrics:
  perplexity: {}
