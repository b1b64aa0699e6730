# The built-in Danish model.
extends: balanced
credit: >-
  Trained on UD Danish DDT 2.5, by Anders Johannsen, Héctor Martínez Alonso and Barbara Plank.
  Licence of this model: CC BY-SA 4.0.
