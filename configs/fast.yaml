# The paper's architecture, tuned: the fastest config.
words:
  size: 64
  attributes: [lower, suffix1, suffix2, suffix3, suffix4, prefix1, prefix3, shape]
  min_count: 2
  hide_rare: 6.0
  dropout: 0.3
  cached: 10000
tags:
  size: 32
  columns: [upos, xpos, feats]
  dropout: 0.2
parser:
  system: arc-hybrid
  crossing: auto
  exploration: 0.6
  slots:
    words: [s1, s2, s3, b1, b2, s1.l1, s1.r1, s2.r1, b1.l1]
    tags: [s1, s2, s3, s4, b1, b2, b3, b4, b5, s1.l1, s1.r1, s2.l1, s2.r1, b1.l1, s1.r1.r1]
    labels: [s1.l1, s1.l2, s1.r1, s1.r2, s2.l1, s2.l2, s2.r1, s2.r2, b1.l1, b1.l2, s1.r1.l1]
    valency: [s1, s2, b1]
    distance: [s2-s1, s1-b1]
  label_size: 16
  count_size: 16
  network: {hidden: 192, activation: cube, dropout: 0.2, output: two-step, member_units: 128}
tagger:
  words: [-2, -1, 0, 1, 2]
  network: {hidden: 128, dropout: 0.2, output: two-step, member_units: 64}
  feeds_parser: 0.25
lemmatizer:
  network: {hidden: 64, activation: relu, dropout: 0.3}
training:
  optimizer: adamw
  learning_rate: 0.004
  schedule: one-cycle
  decay_per_epoch: 0.2
  clip: 1.0
  averaging: 0.2
  initial_range: 0.1
  epochs: 40
  batch_words: 1000
  taught_passes: 40
text:
  tokenizer:
    network: {hidden: 64, dropout: 0.1}
  splitter:
    words:
      size: 32
      attributes: [lower, suffix2, suffix3, shape]
      min_count: 2
      hide_rare: 2.0
      dropout: 0.3
      cached: 3000
    network: {hidden: 64, dropout: 0.2}
  training:
    optimizer: adamw
    learning_rate: 0.005
    schedule: one-cycle
    decay_per_epoch: 0.2
    clip: 1.0
    averaging: 0.2
    initial_range: 0.1
    epochs: 7
    min_batches: 100
    batch_words: 2000
# `cubeparse distill` overrides these: with much pseudo-labeled text, there is little overfitting.
when_taught:
  words: {min_count: 3, hide_rare: 2.0, dropout: 0.1}
  tags: {dropout: 0.1}
  parser:
    network: {dropout: 0.0}
  tagger:
    network: {dropout: 0.05}
  training:
    epochs: 24
    taught_passes: 8
    batch_words: 1500
    decay_per_epoch: 0.15
    max_embeddings: 120000
  text:
    splitter:
      words: {min_count: 3}
    training: {taught_passes: 2}
