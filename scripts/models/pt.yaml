# The built-in Portuguese model.
extends: balanced
credit: >-
  Trained on UD Portuguese Bosque 2.16, by Alexandre Rademaker, Cláudia Freitas and others.
  Licence of this model: CC BY-SA 4.0.
