# A MaltParser-style baseline: indicator features and their conjunctions, with a linear
# classifier. The features serve both arc-standard and `--set parser.system=arc-eager`.
words: {attributes: [form], min_count: 2}
tags: {columns: [xpos]}
parser:
  system: arc-standard
  crossing: skip
  slots:
    words: [s1, s2, b1, b2, s1.l1, s1.r1, s2.l1, s2.r1, b1.l1]
    tags: [s1, s2, s3, b1, b2, b3, s1.l1, s1.r1, s2.l1, s2.r1, b1.l1]
    labels: [s1, s1.l1, s1.r1, s2.l1, s2.r1, b1.l1]
  linear:
    weights: 8388608
    features:
      # Single slots
      - words:s1
      - words:s2
      - words:b1
      - words:b2
      - words:s1.l1
      - words:s1.r1
      - words:s2.l1
      - words:s2.r1
      - words:b1.l1
      - tags:s1
      - tags:s2
      - tags:s3
      - tags:b1
      - tags:b2
      - tags:b3
      - labels:s1
      # A word with its tag
      - words:s1 tags:s1
      - words:s2 tags:s2
      - words:b1 tags:b1
      # The two ends of a possible arc
      - words:s1 words:s2
      - words:s1 words:b1
      - tags:s1 tags:s2
      - tags:s1 tags:b1
      - words:s1 tags:s1 tags:s2
      - words:s2 tags:s1 tags:s2
      - words:s1 tags:s1 tags:b1
      - words:b1 tags:s1 tags:b1
      # Runs of tags
      - tags:s3 tags:s2 tags:s1
      - tags:s2 tags:s1 tags:b1
      - tags:s1 tags:b1 tags:b2
      - tags:b1 tags:b2 tags:b3
      - tags:s2 words:s1 tags:b1
      - tags:s2 tags:s1 words:b1
      # Children
      - tags:s2 tags:s1 tags:s1.l1
      - tags:s2 tags:s1 tags:s1.r1
      - tags:s2 tags:s1 tags:s2.l1
      - tags:s2 tags:s1 tags:s2.r1
      - tags:s2 tags:s1 words:s1.l1
      - words:s2 tags:s1 words:s1.l1
      - tags:s1 tags:b1 tags:b1.l1
      - tags:s1 tags:b1 words:b1.l1
      - words:s1 tags:b1 words:b1.l1
      - tags:s1 tags:b1 labels:s1
      - tags:s1 tags:b1 labels:s1.l1
      - tags:s1 tags:b1 labels:b1.l1
      - tags:s1 labels:s1.l1 labels:s1.r1
      - tags:s2 labels:s2.l1 labels:s2.r1
      - tags:s2 tags:s1 labels:s1.l1
training:
  optimizer: adagrad
  learning_rate: 0.03
  epochs: 8
  batch_words: 500
