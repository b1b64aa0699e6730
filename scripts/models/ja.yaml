# The built-in Japanese model.
extends: balanced
credit: >-
  Trained on UD Japanese GSD 2.9, by Mai Omura, Yusuke Miyao, Hiroshi Kanayama and others.
  Licence of this model: CC BY-SA 4.0.
