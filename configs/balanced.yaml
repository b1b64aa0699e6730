# A BiLSTM encoder, shared by a tagger and a parser that read few other features. The default.
extends: fast
context: {units: 64, layers: 2, dropout: 0.2}
tagger:
  words: []
  context: [0]
  feeds_parser: 0.5
parser:
  slots:
    words: []
    context: [s1, s2, b1]
    tags: [s1, s2, b1]
    labels: [s1.l1, s1.r1, s2.r1, b1.l1]
    valency: []
  network: {hidden: 128, dropout: 0.1}
training: {epochs: 45, learning_rate: 0.005, decay_per_epoch: 0.15}
when_taught:
  context: {dropout: 0.1}
  tagger: {feeds_parser: 0.75}
  parser:
    network: {dropout: 0.0}
  training: {epochs: 24}
