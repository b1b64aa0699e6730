# `fast`, then trained further with global normalisation (Andor et al. 2016) for a beam of 8.
extends: fast
parser:
  beam: 8
  global_epochs: 8
training:
  epochs: 30
