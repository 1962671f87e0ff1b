# The autoregressive half of the paper, on two of its own test sets, with a model that is only
# downloaded. The keys are described in README.md, beside this file.
study: pretrained
description: t5-small on newstest2017 English-German, with the terms of Dinu et al.

pairs:
  en-de:
    pretrained:
      ar: {model: google-t5/t5-small, prefix: "translate English to German: "}
    test_sets:
      # The terms of Dinu, Mathur, Federico and Al-Onaizan 2019.
      n17-Dinu-IATE:
        corpus: &newstest2017
          source:
            url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/testsets/eng-deu/newstest2017.eng
            sha256: 11adaec47477928dab9cb3fc9279d99dbbbfec7161f3abf6fddd759668fcd703
          target:
            url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/testsets/eng-deu/newstest2017.deu
            sha256: 675e4f7e6045dacf56507e29b24106d771a571e0eb58d822806b086cdcf892f4
        terms:
          format: dinu
          file:
            url: https://raw.githubusercontent.com/mtresearcher/terminology_dataset/7509af06532057dc5ef946967ac0318c40a0f1e6/iate/iate.414.terminology.tsv
            sha256: 01120a0f245050f2e4571a1dab5a182266850d78d5f75597ad0ef163da31805c
      n17-Dinu-Wikt:
        corpus: *newstest2017
        terms:
          format: dinu
          file:
            url: https://raw.githubusercontent.com/mtresearcher/terminology_dataset/7509af06532057dc5ef946967ac0318c40a0f1e6/wiktionary/wikt.727.terminology.tsv
            sha256: 12624af7dbf9a92d241f0dfe8a47c8bda1bcaaab0fcfe1f0c9b5c8253f5f7777

# Beside the paper's transformer and gbs, whose terms are ordered:
systems:
  gbs-unordered: {model: ar, search: gbs, terms: true, ordered: false}
  gbs-lines: {model: ar, search: gbs, terms: true, ordered: false, verbatim: false}
  dba: {model: ar, search: dba, terms: true}

# A model of this size is slow at wide beams on a CPU, so the sweep is a small one.
# pretrained-sweep.yaml has the whole of it.
sweep: {beams: [5, 10, 20], sentences: 50, timed_sentences: 10}
