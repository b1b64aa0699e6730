# The built-in Chinese model.
extends: balanced
credit: >-
  Trained on UD Chinese GSDSimp 2.16, by Peng Qi and Koichi Yasuoka.
  Licence of this model: CC BY-SA 4.0.
