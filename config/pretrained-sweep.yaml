# The paper's whole beam sweep for GBS, on a sample of the sets of pretrained.yaml. It is in int8, to
# suit a CPU. The keys are described in README.md, beside this file.
study: pretrained-sweep
description: GBS on t5-small from beam 5 to 70, with the terms of Dinu et al.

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

compute: {decoding_precision: int8}
sweep: {sentences: 200, timed_sentences: 10}
