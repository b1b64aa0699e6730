# Chen and Manning (2014), as published. docs/paper.md lists where this departs from it.
words:
  size: 50
  attributes: [form]
  hide_rare: 1.0
  cached: 10000
  vectors: null # A word2vec or GloVe text file.
tags:
  size: 50
  columns: [xpos] # UPOS is used if the treebank has no XPOS.
parser:
  system: arc-standard
  crossing: skip
  slots:
    words: &positions
      [s1, s2, s3, b1, b2, b3,
       s1.l1, s1.r1, s1.l2, s1.r2, s1.l1.l1, s1.r1.r1,
       s2.l1, s2.r1, s2.l2, s2.r2, s2.l1.l1, s2.r1.r1]
    tags: *positions
    labels:
      [s1.l1, s1.r1, s1.l2, s1.r2, s1.l1.l1, s1.r1.r1,
       s2.l1, s2.r1, s2.l2, s2.r2, s2.l1.l1, s2.r1.r1]
  label_size: 50
  network: {hidden: 200, activation: cube, dropout: 0.5, output: flat, initial_gain: 5}
training:
  optimizer: adagrad
  learning_rate: 0.01
  l2: 1.0e-8
  initial_range: 0.01
  epochs: 15
  batch_words: 150
