# Terms in their dictionary forms, fitted exactly and naturally, beside published systems.
# The keys are described in README.md, beside this file.
study: terminology
description: t5-small on the terminology tasks of WMT21 and WMT25

pairs:
  en-de:
    pretrained:
      ar: {model: google-t5/t5-small, prefix: "translate English to German: "}
    test_sets:
      # Track 1 of WMT25's terminology task. The text is SAP's (Buschbeck and Exel 2020), CC BY-NC 4.0.
      wmt25:
        corpus:
          jsonl: &wmt25
            url: https://raw.githubusercontent.com/wmt-conference/wmt25-terminology/3ac137d9cf05825b0ec3b50bb8bbf763988738eb/ranking/references/track1/full_data.ende.jsonl
            sha256: 08a639e6c02fe4def705b14bf961d1e04b4dba1b0300cd0b1e954a59da2c3352
        terms: {format: wmt25, file: *wmt25, term_fit: natural}
  en-fr:
    pretrained:
      ar: {model: google-t5/t5-small, prefix: "translate English to French: "}
    test_sets:
      # The development set of WMT21's terminology task (Alam et al. 2021). The text is TICO-19's.
      wmt21:
        corpus:
          source: &wmt21
            url: https://raw.githubusercontent.com/mahfuzibnalam/terminology_evaluation/040906f012d25539e0ec8d9c9ab0b61cdfc0a83e/data/dev.en-fr.en.sgm
            sha256: 4f6c4a87eb5ed89c17fcde3024d2152e4db1e1d2a2e884c31a097efa901f8c01
          target:
            url: https://raw.githubusercontent.com/mahfuzibnalam/terminology_evaluation/040906f012d25539e0ec8d9c9ab0b61cdfc0a83e/data/dev.en-fr.fr.sgm
            sha256: 9bd8d4b69bb325ff83bbd9fe9ec1667f036c7f4e3da4ddc72b526c09890a9a68
          tokenized: true
        terms: {format: wmt21, file: *wmt21, term_fit: natural, alternatives: false}

compute: {decoding_precision: int8}
decoding: {ordered: false, verbatim: false}
metrics: {chrf_plus: {}, term_rate: {}}

# Beside the paper's transformer and gbs, which take terms as the sets do:
systems:
  lazy: {model: ar, search: lazy}
  lazy-exact: {model: ar, search: lazy, terms: true, term_fit: exact}
  lazy-natural: {model: ar, search: lazy, terms: true, term_fit: natural}

  # WMT25's entries, as they were submitted.
  o3-term-guide:
    terms: true
    outputs:
      wmt25:
        url: https://raw.githubusercontent.com/wmt-conference/wmt25-terminology/3ac137d9cf05825b0ec3b50bb8bbf763988738eb/ranking/submissions/track1/o3-term-guide/o3-term-guide.ende.proper.jsonl
        sha256: 0c743cb4cf205c1b091e46a6f3815ebeef0f2d15d0159d920c06160b9c73a894
  duterm:
    terms: true
    outputs:
      wmt25:
        url: https://raw.githubusercontent.com/wmt-conference/wmt25-terminology/3ac137d9cf05825b0ec3b50bb8bbf763988738eb/ranking/submissions/track1/duterm/duterm.ende.proper.jsonl
        sha256: c1a68f93a687ded4ba6ba7f08e13f07815698fe82fd2d1d27012dac37e0bd217
  laniqo:
    terms: true
    outputs:
      wmt25:
        url: https://raw.githubusercontent.com/wmt-conference/wmt25-terminology/3ac137d9cf05825b0ec3b50bb8bbf763988738eb/ranking/submissions/track1/laniqo/laniqo.ende.proper.jsonl
        sha256: 4c3b213a9f0cab9088bc0412b49ff543d219d187a6ff3311da225736a1fd2d78
  CurTermNLLB:
    terms: true
    outputs:
      wmt25:
        url: https://raw.githubusercontent.com/wmt-conference/wmt25-terminology/3ac137d9cf05825b0ec3b50bb8bbf763988738eb/ranking/submissions/track1/CurTermNLLB/CurTermNLLB.ende.proper.jsonl
        sha256: a4143de63459439e4dae8aca36322b46aa0f06aa30de14ff4b91748650b8fd1b

sweep: {beams: []}
