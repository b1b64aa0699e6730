# The built-in Norwegian Bokmål model.
extends: balanced
credit: >-
  Trained on UD Norwegian Bokmaal 2.3, by Lilja Øvrelid, Fredrik Jørgensen and Petter Hohle.
  Licence of this model: CC BY-SA 4.0.
