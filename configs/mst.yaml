# The paper's graph-based baseline: first-order scores from indicator features, as in MSTParser.
tags: {columns: [xpos]}
graph: {scorer: features, decoder: eisner, weights: 8388608}
training:
  optimizer: adagrad
  learning_rate: 0.03
  epochs: 6
  batch_words: 500
