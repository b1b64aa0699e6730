# The built-in Swedish model.
extends: balanced
credit: >-
  Trained on UD Swedish Talbanken 2.5, by Joakim Nivre and Aaron Smith.
  Licence of this model: CC BY-SA 4.0.
