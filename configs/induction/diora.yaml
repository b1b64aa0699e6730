# DIORA (Drozdov et al. 2019), sized for a CPU. For `cubeparse induce train`.
network: {size: 64, composition: mlp}
word_size: 100
loss: softmax
negatives: 100
early_lean: auto
lean: auto
max_words: 20
epoch_words: 200000
training:
  optimizer: adamw
  learning_rate: 0.02
  schedule: one-cycle
  clip: 5.0
  epochs: 6
  batch_words: 400
