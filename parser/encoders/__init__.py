"""Word and context encoders: a BiLSTM or a pretrained transformer."""
