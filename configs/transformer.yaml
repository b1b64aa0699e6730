# The biaffine scorer over a pretrained encoder: the best trees. Needs the extra [transformer].
# For a language other than English: --set transformer.name=FacebookAI/xlm-roberta-base
extends: fast
transformer:
  name: FacebookAI/roberta-base
  layers: 10
  frozen_layers: 3
  splitter_layers: 5
  learning_rate: 1.8e-4
  layer_decay: 0.9
tagger:
  words: [0]
  context: [0]
  network: {hidden: 256, activation: relu, dropout: 0.1, output: flat, member_units: null}
  feeds_parser: 0.8
parser: {}
graph: {arc_size: 384, label_size: 96, dropout: 0.1}
training:
  learning_rate: 0.0015
  decay_per_epoch: 0.1
  averaging: 0.0
  epochs: 4
  batch_words: 600
