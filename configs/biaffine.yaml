# Dozat and Manning (2017): graph-based, for any language, with no download.
extends: fast
words: {size: 100}
tags: {size: 64}
context: {units: 128, layers: 1, dropout: 0.3}
tagger: {words: [0], context: [0], feeds_parser: 0.5}
parser: {}
graph:
  characters: 64
  lstm: {units: 160, layers: 2, dropout: 0.33}
  arc_size: 256
  label_size: 48
  dropout: 0.25
training:
  learning_rate: 0.003
  epochs: 60
  max_words: 2400000
